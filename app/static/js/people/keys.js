// The user's API keys and the browsers in which they are signed in.

import { everyItem, ignoreRefusal, Refusal, request } from "../data/api.js";
import { reading } from "../data/reading.js";
import { me } from "../data/session.js";
import { ask, dangerButton, showNewKey } from "../ui/dialog.js";
import { h, live } from "../ui/dom.js";
import { choice, field } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge, card, shown } from "../ui/parts.js";
import { buttons, lead, table, text } from "../ui/table.js";
import { day, moment } from "../words.js";
import { remove } from "./posts.js";

const ACCESS = { full: "Full", read_only: "Read-only" };
const REVOKED = "The key was made, but lost on its way here, so it has been revoked. Try again";
const NOT_MADE = "No answer came, and no key has been made. Try again";
const UNKNOWN =
  "No answer came, so it is not known whether a key was made. If it was, trying again replaces it";

const allKeys = () => everyItem("/v1/keys");
const revoke = (key) => remove(`/v1/keys/${key.keyId}`);
const isSession = (key) => key.kind === "session";
const isThisOne = (key) => key.keyId === me.keyId;
const nameOf = (key) => key.label || (isSession(key) ? "Unknown browser" : `Key ${key.keyId}`);
const keyOf = (key) => key.keyId;

export function keyCards(signal) {
  const keys = reading(allKeys, { signal });
  const list = (columns, isListed, whenEmpty) =>
    live(h("div.paged"), [keys], signal, () =>
      shown(keys, (all) => table(columns, all.filter(isListed), { keyOf, whenEmpty })),
    );
  const endButton = (verb, effect) => (key) =>
    actionButton(verb, () =>
      ask(`${verb} “${nameOf(key)}”?`, h("p", effect), dangerButton(verb), () =>
        revoke(key).finally(keys.reload),
      ),
    );
  const endSession = endButton("End", "That browser will have to sign in again.");
  const sessionColumns = [
    lead("Browser", (key) => [
      h("b", nameOf(key)),
      isThisOne(key) && [" ", badge("This one", "info")],
    ]),
    text("Signed in", (key) => moment(key.createdAt)),
    text("Expires", (key) => day(key.expiresAt)),
    buttons((key) => !isThisOne(key) && endSession(key)),
  ];
  const keyColumns = [
    lead("Key", (key) => h("b", nameOf(key))),
    text("Access", (key) => ACCESS[key.kind]),
    text("Created", (key) => moment(key.createdAt)),
    buttons(endButton("Revoke", "Whatever uses it stops working at once.")),
  ];
  return [
    card("Where you are signed in", list(sessionColumns, isSession, "In no other browser.")),
    h(
      "section.card",
      { "aria-label": "API keys" },
      h(
        "div.heading",
        h("h2", "API keys"),
        actionButton("New key", () => askForKey(keys)),
      ),
      h(
        "p.muted",
        "A key lets a program use your account through the ",
        h("a", { href: "/docs" }, "API"),
        ".",
      ),
      list(keyColumns, (key) => !isSession(key), "You have no keys."),
    ),
  ];
}

function askForKey(keys) {
  let unanswered = null; // What was asked for, and the ids of the keys that there were before.

  /** A key is shown only in the reply, so one whose reply was lost is of use to nobody. */
  async function revokeLost() {
    const { label, kind, before } = unanswered;
    const lost = (await allKeys()).find(
      (key) => !before.has(key.keyId) && key.label === label && key.kind === kind,
    );
    if (lost) await revoke(lost);
    return Boolean(lost);
  }
  async function create({ kind, label: typed }) {
    if (unanswered) await revokeLost();
    const [label, before] = [typed.trim(), new Set((await allKeys()).map(keyOf))];
    try {
      const made = await request("POST", "/v1/keys", { kind, label: label || undefined });
      showNewKey("Your new key", made.apiKey);
    } catch (error) {
      if (!error.mayHaveRun) throw error;
      unanswered = { label, kind, before };
      const message = await revokeLost().then(
        (wasMade) => (wasMade ? REVOKED : NOT_MADE),
        (failure) => ignoreRefusal(failure) ?? UNKNOWN,
      );
      throw new Refusal({ message });
    } finally {
      keys.reload();
    }
  }
  const fields = [field("Label", "label", { maxlength: 100 }), choice("Access", "kind", ACCESS)];
  ask("New API key", fields, "Create key", create);
}
