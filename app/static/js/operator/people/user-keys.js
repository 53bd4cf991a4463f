// A user's API keys and sessions, as an operator sees them.

import { me } from "../../data/session.js";
import { ask, dangerButton, showNewKey, tell } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { choice, field } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { pagedTable } from "../../ui/paged.js";
import { buttons, lead, text } from "../../ui/table.js";
import { moment } from "../../words.js";
import { change, maker } from "./writes.js";

const ACCESS = { full: "Can trade", read_only: "Read only" };
const TITLE = "Keys and sessions";

const nameOf = ({ kind, label }) => label || (kind === "session" ? "Signed in" : "Unnamed key");

export function keysCard(userId, when) {
  const query = { userId };
  const revoke = (title, words, path) =>
    ask(title, h("p", words), dangerButton("Revoke"), () =>
      change("DELETE", `${path}?${new URLSearchParams(query)}`, undefined, () => keys.reload()),
    );
  const revokeOne = (key) =>
    revoke(`Revoke “${nameOf(key)}”?`, "It stops working at once.", `/v1/keys/${key.keyId}`);
  const revokeAll = () =>
    revoke(
      `Revoke all of ${userId}'s keys and sessions?`,
      userId === me.userId
        ? "Only the one that you are using now stays."
        : "Their bots stop, and they are signed out everywhere. Their password still works.",
      "/v1/keys",
    );
  const keys = pagedTable({
    path: "/v1/keys",
    query,
    keyOf: (key) => key.keyId,
    whenEmpty: "No keys, and not signed in anywhere.",
    columns: [
      lead("Name", (key) => h("b", nameOf(key))),
      text("Kind", ({ kind }) => (kind === "session" ? "Session" : `Key · ${ACCESS[kind]}`)),
      text("Since", (key) => moment(key.createdAt)),
      buttons((key) => actionButton("Revoke", () => revokeOne(key))),
    ],
    ...when,
  });
  const actions = [
    actionButton("New key", () => createKey(userId, keys.reload)),
    actionButton("Revoke all", revokeAll),
  ];
  const head = h("div.heading.wrapping", h("h2", TITLE), h("div.actions", actions));
  return { node: h("section.card", { "aria-label": TITLE }, head, keys.node), reload: keys.reload };
}

function createKey(userId, onCreated) {
  const isSame = (key, { kind, label }) => key.kind === kind && key.label === label;
  const make = maker("/v1/keys", "keyId", isSame, () => ({ userId }));
  const fields = [
    field("Name", "label", { maxlength: 100, hint: "Optional. What it is for." }),
    choice("Access", "kind", ACCESS),
  ];
  ask(`New key for ${userId}`, fields, "Create key", async (values) => {
    const made = await make({ ...values, userId });
    onCreated();
    if (made) return showNewKey(`The new key of ${userId}`, made.apiKey);
    tell(
      "The key was made, but cannot be shown",
      h("p", "The reply that held it was lost. Revoke it, and make another."),
    );
  });
}
