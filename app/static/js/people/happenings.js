// Finds in the user's records what happened without their doing: results, and orders that ended.

import { get } from "../data/api.js";
import { loadEvent, marketsOf } from "../data/events.js";
import { loadMarkets, marketNamed } from "../data/markets.js";
import { wasCancelledElsewhere } from "../data/orders.js";
import { questionAddress, resultOf } from "../market/labels.js";
import { cash, parse, sum } from "../money.js";
import { ending, plural } from "../words.js";

const LATEST = 500;
const RESULTS = ["payout", "refund", "correction"];
const UNASKED = [
  "market_closed",
  "market_paused",
  "group_tripped",
  "suspended",
  "overdrawn",
  "disconnected",
  "expired",
];

export const isUnasked = (order) => UNASKED.includes(order.reason) || wasCancelledElsewhere(order);

/** How far the statement and the ended orders have been gone through, in the exchange's time. */
export const marksAt = (time) => ({
  lineAt: time,
  lineId: "-1",
  cancelled: time,
  expired: time,
  firstLook: Date.now(),
});

/** The `items` that came after `marks`, each as {href, title, words}, and the new `marks`. */
export async function happeningsAfter(marks) {
  const [lines, cancelled, expired] = await Promise.all([
    linesAfter(marks),
    endedAfter("cancelled", marks),
    endedAfter("expired", marks),
  ]);
  const results = lines.filter((line) => RESULTS.includes(line.kind));
  // Before its first look, this browser had no part in any cancel, so that says nothing.
  const isNews = (order) => order.reason !== "requested" || endedAt(order) > marks.firstLook;
  const orders = [...cancelled, ...expired].filter(isUnasked).filter(isNews);
  const questions = await questionsOf([...results, ...orders].map((each) => each.market));

  // An event is told of once, or its losing outcomes would bury the winner.
  const told = (rows, kindOf, wordsFor) =>
    [
      ...Map.groupBy(
        rows,
        (row) => `${questionAddress(questions.get(row.market))} ${kindOf(row)}`,
      ).values(),
    ].map((same) => {
      const question = questions.get(same[0].market);
      return {
        href: questionAddress(question),
        title: question.title,
        words: wordsFor(same, question),
      };
    });
  const items = [
    ...told(orders, (order) => order.reason, ofOrders),
    ...told(results.reverse(), (line) => `${line.kind} ${line.time}`, ofResult),
  ];
  const last = (ended, before) => Math.max(before, ...ended.map(endedAt));
  return {
    items,
    marks: {
      ...marks,
      lineAt: lines.length ? Date.parse(lines[0].time) : marks.lineAt,
      lineId: lines[0]?.id ?? marks.lineId,
      cancelled: last(cancelled, marks.cancelled),
      expired: last(expired, marks.expired),
    },
  };
}

/** Each market, or its event. Even known ones are read, since a settled one may have been corrected. */
async function questionsOf(ids) {
  await loadMarkets(ids);
  const questions = new Map();
  for (const market of ids.map(marketNamed)) {
    if (questions.has(market.id)) continue;
    const question = market.event ? await loadEvent(market.event) : market;
    for (const { id } of marketsOf(question)) questions.set(id, question);
  }
  return questions;
}

async function linesAfter({ lineAt, lineId }) {
  const from = new Date(lineAt).toISOString();
  const { items } = await get("/v1/statement", { from, limit: LATEST });
  return items.filter((line) => Date.parse(line.time) > lineAt || BigInt(line.id) > BigInt(lineId));
}

const endedAt = (order) => Date.parse(order.updatedAt);

// The list's own period goes by when an order was placed, which may be long before it ended.
async function endedAfter(status, marks) {
  const { items } = await get("/v1/orders", { status, limit: LATEST });
  return items.filter((order) => endedAt(order) > marks[status]);
}

function ofOrders(orders) {
  const [{ reason }, { length }] = [orders[0], orders];
  const subject = length === 1 ? "Your order" : `Your ${plural(length, "order")}`;
  if (reason === "expired") return `${subject} expired`;
  const why =
    reason === "requested"
      ? " by an operator, or by you on another device"
      : `, as ${ending(reason)}`;
  return `${subject} ${length === 1 ? "was" : "were"} cancelled${why}`;
}

function ofResult(lines, question) {
  const [{ kind, time }, moved] = [lines[0], sum(lines, (line) => parse(line.amount))];
  const effect = moved < 0n ? `taking back ${cash(-moved)}` : `paying you ${cash(moved)}`;
  if (kind === "refund") return `Refunded, ${effect}`;
  // The result as it was at the time, which a later correction may have replaced.
  const then = (market) =>
    market.corrections.find((each) => Date.parse(each.time) > Date.parse(time))?.previous ?? market;
  const verb = kind === "correction" ? "Corrected to" : question.markets ? "Settled as" : "Settled";
  return `${verb} ${resultOf(question, then)}, ${effect}`;
}
