// The buttons by which an operator changes a user's standing.

import { ignoreRefusal } from "../../data/api.js";
import { me, readIdentity } from "../../data/session.js";
import { ask, dangerButton } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { checkbox, choice, field, newPasswordField } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { ROLES, userPath } from "./labels.js";
import { change } from "./writes.js";

export function accountButtons({ userId, name, email, role, suspended }, onDone) {
  async function set(fields) {
    try {
      await change("PATCH", userPath(userId), fields, onDone);
    } catch (error) {
      if (error.code !== "LAST_OPERATOR") throw error;
      return warnLastOperator(() => set({ ...fields, confirm: true }));
    }
    if (userId === me.userId) readIdentity().catch(ignoreRefusal);
  }
  const setRole = () =>
    ask(
      `Role of ${userId}`,
      [
        choice("Role", "role", ROLES, { value: role }),
        h("p.muted", "An operator can settle markets, move cash and act for any user."),
      ],
      "Set role",
      set,
    );
  const edit = () =>
    ask(
      `Details of ${userId}`,
      [
        field("Name", "name", { value: name, maxlength: 100, hint: "Others see it." }),
        field("Email", "email", {
          value: email ?? "",
          hint: "Optional. Whoever has this address gets the account by single sign-on.",
        }),
      ],
      "Save",
      async (values) => {
        // Only what was touched, so that another's change to the other field stands.
        const changes = {
          ...(values.name !== name && { name: values.name.trim() }),
          ...(values.email !== (email ?? "") && { email: values.email.trim() || null }),
        };
        if (Object.keys(changes).length) await set(changes);
      },
    );
  const suspend = () =>
    ask(
      `Suspend ${userId}?`,
      h("p", "Their open orders are cancelled, and they cannot trade until you restore them."),
      dangerButton("Suspend"),
      () => set({ suspended: true }),
    );
  return [
    actionButton("Edit", edit),
    actionButton("Change role", setRole),
    userId === me.userId
      ? h("a.button.small", { href: "#/account" }, "Change password")
      : actionButton("Reset password", () => resetPassword(userId, onDone)),
    suspended
      ? actionButton("Restore", () => set({ suspended: false }))
      : actionButton("Suspend", suspend),
  ];
}

const warnLastOperator = (goOn) =>
  ask(
    "You are the last operator",
    h(
      "p.note.warn",
      "After this, only someone with the exchange's own operator key can settle markets, " +
        "move cash or make an operator. To avoid that, make another user an operator first.",
    ),
    dangerButton("Give up the role"),
    goOn,
  );

function resetPassword(userId, onDone) {
  const fields = [
    newPasswordField("New password"),
    checkbox("Revoke their API keys too", "revokeKeys"),
    h("p.hint", "Do that if someone else may have had the account. Their bots will stop."),
  ];
  ask(`Reset the password of ${userId}`, fields, "Reset password", async (values) => {
    const revokeKeys = Boolean(values.revokeKeys);
    await change("PUT", userPath(userId, "/password"), { ...values, revokeKeys }, onDone);
    const keys = revokeKeys ? "are revoked" : "still work";
    return `The password is reset, and ${userId} is signed out everywhere. Their API keys ${keys}.`;
  });
}

export const freezeButton = ({ userId, withdrawalsFrozen }, onDone) =>
  actionButton(withdrawalsFrozen ? "Allow withdrawals" : "Freeze withdrawals", () =>
    change("PUT", userPath(userId, "/withdrawals"), { frozen: !withdrawalsFrozen }, onDone),
  );
