import { request } from "../data/api.js";
import { me, signOut } from "../data/session.js";
import { ask, dangerButton, showNewKey } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { choice, field, invalid, newPasswordField } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { pagedTable } from "../ui/paged.js";
import { card, heading } from "../ui/parts.js";
import { buttons, lead, text } from "../ui/table.js";
import { day } from "../words.js";

const ACCESS = { full: "Full", read_only: "Read-only" };

export function settingsPage({ signal }) {
  return [
    heading(me.userId, actionButton("Sign out", signOut, { look: "quiet" })),
    keysCard(signal),
    card("Password", h("div.narrow", passwordForm())),
  ];
}

function keysCard(signal) {
  const nameOf = (key) =>
    key.kind === "session" ? "Browser sign-in" : key.label || `Key ${key.keyId}`;
  const revoke = (key) =>
    ask(
      `Revoke “${nameOf(key)}”?`,
      h("p", "Whatever uses it stops working at once."),
      dangerButton("Revoke"),
      async () => {
        await request("DELETE", `/v1/keys/${key.keyId}`);
        await keys.reload();
      },
    );
  const create = () =>
    ask(
      "New API key",
      [field("Label", "label", { maxlength: 100 }), choice("Access", "kind", ACCESS)],
      "Create key",
      async (values) => {
        showNewKey("Your new key", (await request("POST", "/v1/keys", values)).apiKey);
        keys.reload();
      },
    );
  const keys = pagedTable({
    path: "/v1/keys",
    signal,
    keyOf: (key) => key.keyId,
    columns: [
      lead("Key", (key) => h("b", nameOf(key))),
      text("Access", (key) => ACCESS[key.kind] ?? ACCESS.full),
      text("Expires", (key) => (key.expiresAt ? day(key.expiresAt) : "Never")),
      text("Created", (key) => day(key.createdAt)),
      buttons((key) => actionButton("Revoke", () => revoke(key))),
    ],
  });
  return h(
    "section.card",
    { "aria-label": "API keys" },
    h("div.heading", h("h2", "API keys"), actionButton("New key", create)),
    h(
      "p.muted",
      "A key lets a program use your account through the ",
      h("a", { href: "/docs" }, "API"),
      ".",
    ),
    keys.node,
  );
}

function passwordForm() {
  const current = field("Current password", "currentPassword", {
    type: "password",
    autocomplete: "current-password",
    hint: "Leave it empty if you have none yet, as after single sign-on.",
  });
  // Tells a password manager whose password this is.
  const owner = h("input", { hidden: true, autocomplete: "username", value: me.userId });
  return form(
    [owner, current, newPasswordField("New password")],
    "Change password",
    async (values, element) => {
      await request("PUT", `/v1/users/${encodeURIComponent(me.userId)}/password`, values).catch(
        (error) => {
          const problem = values.currentPassword ? "is wrong" : "is needed, since you have one";
          throw error.code === "FORBIDDEN" ? invalid("currentPassword", problem) : error;
        },
      );
      element.reset();
      return "Your password is changed, and your other browsers are signed out.";
    },
  );
}
