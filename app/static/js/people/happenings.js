// Finds in the user's records what happened without their doing: results, and orders that ended.

import { get } from "../data/api.js";
import { loadMarket } from "../data/markets.js";
import { result, titleOf } from "../market/labels.js";
import { cash, parse } from "../money.js";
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

export const isUnasked = (order) => UNASKED.includes(order.reason);

/** How far the statement and the ended orders have been gone through, in the exchange's time. */
export const marksAt = (time) => ({ lineAt: time, lineId: "-1", cancelled: time, expired: time });

/** The `items` that came after `marks`, each as {market, title, words}, and the new `marks`. */
export async function happeningsAfter(marks) {
  const [lines, cancelled, expired] = await Promise.all([
    linesAfter(marks),
    endedAfter("cancelled", marks),
    endedAfter("expired", marks),
  ]);
  const results = lines.filter((line) => RESULTS.includes(line.kind));
  const orders = [...cancelled, ...expired].filter(isUnasked);
  // Even those that are known, since a settled market is not followed and may have been corrected.
  const ids = new Set([...results, ...orders].map((each) => each.market));
  const markets = new Map();
  for (const id of ids) markets.set(id, await loadMarket(id));

  const alike = Map.groupBy(orders, (order) => `${order.market} ${order.reason}`);
  const item = (market, words) => ({ market, title: titleOf(market), words });
  const items = [
    ...[...alike.values()].map((same) => item(same[0].market, ofOrders(same))),
    ...results.reverse().map((line) => item(line.market, ofResult(line, markets.get(line.market)))),
  ];
  const last = (ended, before) => Math.max(before, ...ended.map(endedAt));
  return {
    items,
    marks: {
      lineAt: lines.length ? Date.parse(lines[0].time) : marks.lineAt,
      lineId: lines[0]?.id ?? marks.lineId,
      cancelled: last(cancelled, marks.cancelled),
      expired: last(expired, marks.expired),
    },
  };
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
  return `${subject} ${length === 1 ? "was" : "were"} cancelled, as ${ending(reason)}`;
}

function ofResult({ kind, time, amount }, market) {
  const moved = parse(amount);
  const effect = moved < 0n ? `taking back ${cash(-moved)}` : `paying you ${cash(moved)}`;
  if (kind === "refund") return `Refunded, ${effect}`;
  // The result as it was at the time, which a later correction may have replaced.
  const replacing = market.corrections.find((each) => Date.parse(each.time) > Date.parse(time));
  const then = result(replacing?.previous ?? market);
  return `${kind === "payout" ? "Settled" : "Corrected to"} ${then}, ${effect}`;
}
