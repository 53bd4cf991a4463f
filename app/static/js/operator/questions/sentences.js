// Each type of operator's action as the rest of a sentence that starts with who did it.

import { cash } from "../../money.js";
import { typed } from "../../numbers.js";
import { count, deadline, plural, spelledOut } from "../../words.js";
import { quoted as quotedUpTo } from "./question.js";

const LONGEST_QUOTE = 200;

const has = (value) => value !== undefined;
const percent = (chance) => `${typed(Number((100 * chance).toFixed(2)))}%`;
const quoted = (text) => quotedUpTo(text, LONGEST_QUOTE);

function listed(phrases) {
  const given = phrases.filter(Boolean);
  return given.length > 1 ? `${given.slice(0, -1).join(", ")} and ${given.at(-1)}` : given[0];
}
const after = (opening, phrases) => (listed(phrases) ? `${opening}${listed(phrases)}` : "");

/** Nothing if the field was not given, and a removal if it was given empty. */
const changed = (noun, value, spell = quoted) =>
  has(value) && (value ? `set ${noun} to ${spell(value)}` : `removed ${noun}`);

const created = (d) => [
  d.proposal ? `accepted a proposal by ${d.proposerName || d.proposedBy} as ` : "created ",
  d.link(d.title),
  after(", with ", [
    d.outcomes && `the outcomes ${d.outcomes.map((each) => quoted(each.title)).join(", ")}`,
    d.subsidy && `a subsidy of ${cash(d.subsidy)}`,
    d.chance && `an opening chance of ${percent(d.chance)}`,
    d.maxExposure && `a limit of ${cash(d.maxExposure)} on each stake`,
    d.payout && `a payout of ${cash(d.payout)}`,
    d.tick && `a price step of ${cash(d.tick)}`,
    d.feeRate && `a fee rate of ${typed(d.feeRate)}`,
    d.opensMs && `an opening time of ${deadline(d.opensMs)}`,
    d.closesMs && `a closing time of ${deadline(d.closesMs)}`,
  ]),
];

const edited = (d) => [
  "edited ",
  d.link(),
  after(": ", [
    changed("the title", d.title),
    changed("the rules", d.description),
    changed("who decides it", d.resolutionSource),
    changed("the tags", d.tags?.replaceAll(",", ", ")),
    changed("the opening time", d.opensMs, deadline),
    changed("the closing time", d.closesMs, deadline),
    changed("the limit on each stake", d.maxExposure, cash),
  ]),
];

function result({ outcome, yesValue, winner, value, yesValues, titleOf }) {
  if (outcome) return { refund: "a refund", void: "void" }[outcome] ?? outcome.toUpperCase();
  if (has(yesValue)) return `${cash(yesValue)} for each YES`;
  if (winner) return `a win for ${quoted(titleOf(winner))}`;
  if (has(value)) return `the number ${typed(value)}`;
  const share = ([market, amount]) => `${cash(amount)} for ${quoted(titleOf(market))}`;
  return `shares of ${listed(Object.entries(yesValues ?? {}).map(share))}`;
}

const noted = ({ note }) => note && `, noting ${quoted(note)}`;

const ABOUT_A_QUESTION = {
  CREATE: created,
  EDIT: edited,
  PAUSE: (d) => ["paused ", d.link()],
  RESUME: (d) => ["resumed ", d.link(), d.closesMs && `, to close ${deadline(d.closesMs)}`],
  CLOSE: (d) => ["closed ", d.link()],
  SUBSIDIZE: (d) => [
    `added a subsidy of ${cash(d.amount)} to `,
    d.link(),
    after(", and moved ", [
      d.chance && `its chance to ${percent(d.chance)}`,
      ...Object.entries(d.chances ?? {}).map(
        ([market, chance]) => `${quoted(d.titleOf(market))} to ${percent(chance)}`,
      ),
    ]),
  ],
  SETTLE: (d) => [
    d.payMs ? "announced the result of " : "settled ",
    d.link(),
    ` as ${result(d)}`,
    d.payMs && `, to be paid ${deadline(d.payMs)}`,
    noted(d),
  ],
  CORRECT: (d) => ["corrected ", d.link(), ` to ${result(d)}`, noted(d)],
};

const changedUser = (d) =>
  listed([
    has(d.suspended) && `${d.suspended ? "suspended" : "restored"} ${d.who}`,
    d.role && `made ${d.who} ${d.role === "operator" ? "an operator" : "a trader"}`,
    changed(`the name of ${d.userId}`, d.name),
    changed(`the email address of ${d.who}`, d.email),
  ]);

const memo = (d) => d.memo && `, noting ${quoted(d.memo)}`;
const order = (d) =>
  `an order${d.who ? ` of ${d.who}` : ""}${d.orderId ? ` (no. ${d.orderId})` : ""}`;
const group = (d) => `the order group ${quoted(d.group)} of ${d.who}`;
const KEYS = { read_only: "a read-only key", session: "a session" };

const OTHERS = {
  PAUSE_EXCHANGE: () => "paused all trading",
  RESUME_EXCHANGE: () => "resumed all trading",
  ON_RAMP: (d) => [`deposited ${cash(d.amount)} for ${d.who}`, memo(d)],
  OFF_RAMP: (d) => [
    `withdrew ${cash(d.amount)} from ${d.userId === "(fees)" ? "the exchange's own account" : d.who}`,
    memo(d),
  ],
  FREEZE_WITHDRAWALS: (d) => `${d.frozen ? "froze" : "unfroze"} the withdrawals of ${d.who}`,
  CREATE_ORDER: (d) => [
    `placed an order for ${d.who} to ${d.action ?? "buy"} `,
    `${d.quantity ? `${count(d.quantity)} ` : ""}${d.side.toUpperCase()}`,
    d.price && ` at ${cash(d.price)}`,
    d.maxCost && ` for at most ${cash(d.maxCost)}`,
    " in ",
    d.link(),
  ],
  AMEND_ORDER: (d) => [
    `changed ${order(d)}`,
    after(" to ", [
      d.quantity && plural(d.quantity, "contract"),
      d.price && `a price of ${cash(d.price)}`,
    ]),
  ],
  CANCEL_ORDER: (d) => `cancelled ${order(d)}`,
  CANCEL_ALL: (d) => [
    `cancelled every order ${d.group ? `in ${group(d)}` : `of ${d.who}`}`,
    d.market && [" in ", d.link()],
  ],
  CONVERT: (d) => [
    `converted ${count(d.quantity)} NO in ${plural(d.markets.length, "outcome")} of `,
    d.link(),
    ` for ${d.who}`,
  ],
  CREATE_ORDER_GROUP: (d) =>
    `set up ${group(d)}, with ${d.contractsLimit ? `a limit of ${plural(d.contractsLimit, "contract")}` : "no limit"}`,
  RESET_ORDER_GROUP: (d) => `reset ${group(d)}`,
  DELETE_ORDER_GROUP: (d) => `deleted ${group(d)}`,
  CREATE_USER: (d) => `added ${d.who}${d.role === "operator" ? " as an operator" : ""}`,
  CHANGE_USER: changedUser,
  SET_PASSWORD: (d) => `set the password of ${d.who}`,
  CREATE_KEY: (d) => `made ${KEYS[d.kind] ?? "a key"} for ${d.who}`,
  REVOKE_KEY: (d) => `revoked a key or session of ${d.who}`,
  REVOKE_KEYS: (d) => `revoked the keys and sessions of ${d.who}, ${count(d.count)} in all`,
  CREATE_INVITATION: (d) =>
    `made an invitation for ${d.who ?? (d.uses > 1 ? `${count(d.uses)} people` : "one person")}`,
  REVOKE_INVITATION: (d) => `revoked an invitation${d.who ? ` for ${d.who}` : ""}`,
  ADD_COMMENT: (d) => `posted a comment as ${d.who}`,
  REMOVE_COMMENT: (d) => `removed a comment by ${d.who}`,
  ADD_PROPOSAL: (d) => `proposed a question as ${d.who}`,
  REMOVE_PROPOSAL: (d) => `removed a proposal by ${d.who}`,
  DECLINE_PROPOSAL: (d) => `declined a proposal by ${d.who}`,
  CREATE_WEBHOOK: (d) => [
    `added a webhook to ${d.host}`,
    after(
      ", for ",
      [d.topics ?? []].flat().map((topic) => topic.replaceAll(/[._]/g, " ")),
    ),
  ],
  REMOVE_WEBHOOK: () => "removed a webhook",
  RESEND_DELIVERIES: (d) => `sent ${plural(d.count, "message")} to a webhook again`,
};

export function sentenceFor(type) {
  const [, verb] = /^([A-Z]+)_(?:MARKET|EVENT)$/.exec(type) ?? [];
  return ABOUT_A_QUESTION[verb] ?? OTHERS[type];
}

/** `detail` also has `who`, the name of its user; `link()`, to its question; and `titleOf(market)`. */
export const sentence = (type, detail) =>
  sentenceFor(type)?.(detail) ?? `did this: ${spelledOut(type).toLowerCase()}`;
