import { Refusal, request } from "../data/api.js";
import { me } from "../data/session.js";
import { ask, dangerButton, showNewKey } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { choice, newPasswordField, searchBox, userIdField } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { pagedTable } from "../ui/paged.js";
import { badge } from "../ui/parts.js";
import { buttons, lead, text } from "../ui/table.js";
import { day } from "../words.js";
import { operatorHeading } from "./frame.js";

const ROLES = { trader: "Trader", operator: "Operator" };

const userPath = (user, rest = "") => `/v1/users/${encodeURIComponent(user.userId)}${rest}`;
const userAddress = (user) => `#/operator/users/${encodeURIComponent(user.userId)}`;

export function usersPage({ signal }) {
  async function change(user, fields) {
    await request("PATCH", userPath(user), fields);
    await users.reload();
  }
  const setRole = (user) =>
    ask(
      `Role of ${user.userId}`,
      [
        choice("Role", "role", ROLES, { value: user.role }),
        h("p.muted", "An operator can settle markets, move cash and act for any user."),
      ],
      "Set role",
      (values) => change(user, values),
    );
  const suspend = (user) =>
    ask(
      `Suspend ${user.userId}?`,
      h("p", "Their open orders are cancelled, and they cannot trade until you restore them."),
      dangerButton("Suspend"),
      () => change(user, { suspended: true }),
    );
  const users = pagedTable({
    path: "/v1/users",
    signal,
    keyOf: (user) => user.userId,
    whenEmpty: "No users found.",
    columns: [
      lead("User", (user) => h("a.title", { href: userAddress(user) }, user.userId)),
      text("Role", (user) => ROLES[user.role]),
      text("Status", (user) =>
        user.suspended ? badge("Suspended", "no") : badge("Active", "yes"),
      ),
      text("Joined", (user) => day(user.createdAt)),
      buttons((user) => [
        h("a.button.small", { href: userAddress(user) }, "Cash"),
        actionButton("Role", () => setRole(user)),
        actionButton("Password", () => resetPassword(user)),
        user.suspended
          ? actionButton("Restore", () => change(user, { suspended: false }))
          : actionButton("Suspend", () => suspend(user)),
      ]),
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
      searchBox("Search users", (q) => users.reload({ q })),
    ),
    h("section.card", users.node),
  ];
}

function createUser(onCreated) {
  const password = newPasswordField("Password", {
    required: false,
    hint: "At least 8 characters. A bot needs none.",
  });
  ask(
    "New user",
    [userIdField(), password, choice("Role", "role", ROLES)],
    "Create user",
    async (values) => {
      const made = await request("POST", "/v1/users", {
        ...values,
        password: values.password || null,
      });
      showNewKey(`The first key of ${made.userId}`, made.apiKey);
      onCreated();
    },
  );
}

function resetPassword(user) {
  ask(
    `Reset the password of ${user.userId}`,
    newPasswordField("New password"),
    "Reset password",
    async (values) => {
      await request("PUT", userPath(user, "/password"), values).catch((error) => {
        const isOwn = error.code === "FORBIDDEN" && user.userId === me.userId;
        throw isOwn
          ? new Refusal({ message: "Change your own password on your account page" })
          : error;
      });
      return `The password is reset, and ${user.userId} is signed out everywhere.`;
    },
  );
}
