// Setting a first password, or changing one.

import { get, Refusal, request } from "../data/api.js";
import { reading } from "../data/reading.js";
import { me } from "../data/session.js";
import { h, update } from "../ui/dom.js";
import { field, invalid, newPasswordField } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { card, shown } from "../ui/parts.js";

const NOT_CHANGED = "No answer came, and your password has not changed. Try again";
const UNKNOWN =
  "No answer came, so it is not known whether your password changed. " +
  "Keep both for now, and send this again to find out";

const path = () => `/v1/users/${encodeURIComponent(me.userId)}/password`;

export function passwordCard(signal) {
  const state = reading(() => get(path()), { signal, everyMs: 60_000 });
  const current = field("Current password", "currentPassword", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const none = h(
    "p.muted",
    "You have no password yet. With one, you can also sign in by username.",
  );
  // Tells a password manager whose password this is.
  const owner = h("input", { hidden: true, autocomplete: "username", value: me.userId });
  const [button, status, send] = [h("button.button.primary"), h("div"), changing()];
  const fields = [owner, none, current, newPasswordField("New password")];
  const element = form(fields, button, async (values) => {
    const done = state.value.isSet ? "changed" : "set";
    await send(values).finally(state.reload);
    element.reset();
    return `Your password is ${done}, and your other browsers are signed out.`;
  });

  // Not with `live`, which would lose what has been typed.
  function draw() {
    const isSet = Boolean(state.value?.isSet);
    update(status, !state.value && shown(state));
    [element.hidden, none.hidden] = [!state.value, isSet];
    current.hidden = element.elements.currentPassword.disabled = !isSet;
    button.textContent = isSet ? "Change password" : "Set password";
  }
  state.watch(draw, signal);
  draw();
  return card("Password", status, element);
}

function changing() {
  let unanswered = null; // The new password of a try that may have worked.
  const put = (password, currentPassword) => request("PUT", path(), { password, currentPassword });

  return async ({ password, currentPassword }) => {
    const wrong = invalid("currentPassword", currentPassword ? "is wrong" : "is needed");
    try {
      await put(password, currentPassword);
    } catch (error) {
      if (error.mayHaveRun) unanswered = password;
      else if (error.code !== "FORBIDDEN") throw error;
      else if (!unanswered) throw wrong;
      // If that try worked, its password is now the current one, and this succeeds.
      await put(password, unanswered).catch((failure) => {
        if (failure.code !== "FORBIDDEN") throw new Refusal({ message: UNKNOWN });
        throw error.mayHaveRun ? new Refusal({ message: NOT_CHANGED }) : wrong;
      });
    }
    unanswered = null;
  };
}
