import { ask, showNewKey, tell } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { choice, field, newPasswordField, searchBox, userIdField } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { pagedTable } from "../../ui/paged.js";
import { lead, text } from "../../ui/table.js";
import { day } from "../../words.js";
import { operatorHeading } from "../frame.js";
import { POLL_MS, ROLES, standing, userLink } from "./labels.js";
import { maker } from "./writes.js";

const SHOWN = { "": "All", frozen: "Withdrawals frozen" };

export function usersPage({ signal }) {
  const users = pagedTable({
    path: "/v1/users",
    query: { withdrawals: "" },
    signal,
    everyMs: POLL_MS,
    keyOf: (user) => user.userId,
    whenEmpty: ["No users found. ", h("a", { href: "#/operator/invitations" }, "Invite people")],
    columns: [
      lead("User", userLink),
      text("Role", (user) => ROLES[user.role]),
      text("Status", standing),
      text("Added", (user) => day(user.createdAt)),
    ],
  });
  return [
    operatorHeading(
      "users",
      "Users",
      actionButton("New user", () => createUser(users.reload), { look: "primary" }),
    ),
    h(
      "div.filters",
      searchBox("Search users", (q) => users.reload({ q }), users.query.q),
      choice("Show", "withdrawals", SHOWN, {
        value: users.query.withdrawals,
        look: "chips",
        onPick: (withdrawals) => users.reload({ withdrawals }),
      }),
    ),
    h("section.card", users.node),
  ];
}

function createUser(onCreated) {
  const isSame = (user, { userId }) => user.userId === userId;
  const make = maker("/v1/users", "userId", isSame, ({ userId }) => ({ q: userId }));
  const fields = [
    userIdField(),
    field("Name", "name", { maxlength: 100, hint: "Optional. Others see it." }),
    newPasswordField("Password", {
      required: false,
      hint: "At least 8 characters. A bot needs none. To let someone choose their own, invite them.",
    }),
    choice("Role", "role", ROLES),
  ];
  ask("New user", fields, "Create user", async (values) => {
    const userId = values.userId.trim();
    const made = await make({ ...values, userId, password: values.password || null });
    onCreated();
    if (made) return showNewKey(`The first key of ${userId}`, made.apiKey);
    tell(
      `${userId} was created`,
      h("p", "The reply was lost, and their first key with it. Make another on their page."),
    );
  });
}
