import { ignoreRefusal, Refusal, request } from "../data/api.js";
import { me, readIdentity, signOut } from "../data/session.js";
import { keyCards } from "../people/keys.js";
import { passwordCard } from "../people/password.js";
import { h } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { card, heading } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

export function settingsPage({ signal }) {
  return [
    heading(me.userId, actionButton("Sign out", signOut, { look: "quiet" })),
    h("div.halves.uneven", card("Your name", nameForm()), passwordCard(signal)),
    keyCards(signal),
  ];
}

function nameForm() {
  if (me.suspended) return h("p.muted", "You cannot change it while your account is suspended.");
  const input = field("Name", "name", {
    value: me.name,
    maxlength: 100,
    autocomplete: "name",
    hint: "Others see it beside your comments and on the leaderboard.",
  });
  return form(input, "Save name", async ({ name }) => {
    await request("PATCH", `/v1/users/${encodeURIComponent(me.userId)}`, { name }).catch(
      (error) => {
        const message = "No answer came, so your name may not have changed. Save it again";
        throw error.mayHaveRun ? new Refusal({ message }) : error;
      },
    );
    toast("Your name is saved."); // Not in the form, since a new name rebuilds the page.
    await readIdentity().catch(ignoreRefusal);
  });
}
