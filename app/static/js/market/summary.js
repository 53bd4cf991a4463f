// What the ticket says of an order: before it goes, and after.

import { sellable } from "../data/account.js";
import { cash, least, parse, sum } from "../money.js";
import { h } from "../ui/dom.js";
import { figures } from "../ui/parts.js";
import { count, deadline, ending, plural, traded } from "../words.js";
import { obstacle, warnings } from "./obstacles.js";
import { leastProceeds } from "./quote.js";

const sentences = (...all) => `${all.filter(Boolean).join(". ")}.`;

/** The figures of a draft, or blanks while there is none. */
export function costs({ side, action }, order) {
  const shown = (name) => cash(order ? order[name] : null);
  const contracts = order ? order.taken + order.resting : 0n;
  const isBuy = action === "buy";
  return figures("facts.costs", [
    ["Average price", cash(contracts ? order.value / contracts : null)],
    [isBuy ? "Cost" : "Proceeds", shown("value")],
    ["Fee", shown("fee")],
    [isBuy ? "You pay" : "You receive", h("b", shown("total"))],
    isBuy && [`Payout if ${side.toUpperCase()}`, h("b.gain", shown("payout"))],
  ]);
}

/** A market order in one line. */
export function deal({ side, action, taken, total, payout }) {
  const name = side.toUpperCase();
  return action === "buy"
    ? [`Bet ${cash(total)}, win `, h("span.gain", cash(payout)), ` if ${name}`]
    : [`Sell ${count(taken)} ${name}, get `, h("span.gain", cash(total))];
}

/** As `costs`, for someone who has never seen an order book. */
export function inShort({ action }, order) {
  if (!order?.taken)
    return h("p.hint", `Enter ${action === "buy" ? "an amount" : "a number"} to see what you get.`);
  const { amount, taken, average, fee, total } = order;
  const details = sentences(
    `That is ${plural(taken, "contract")} at ${cash(average)}${fee ? `, and a fee of ${cash(fee)}` : ""}`,
    amount > total && `The other ${cash(amount - total)} stays in your cash`,
  );
  return h("div", h("p.deal", deal(order)), h("p.hint", details));
}

/** A purchase is sent with its total as a bound, but a sale can be bounded only by its worst price. */
export function cautions(market, order) {
  const { action, limit, taken, bestPrice, worstPrice } = order;
  const mayBringLess = action === "sell" && limit === null && taken > 0n && worstPrice < bestPrice;
  return [
    warnings(market, order).map((words) => h("p.note.warn", `${words}.`)),
    mayBringLess &&
      h(
        "p.hint",
        `If prices fall as you send this, all ${count(taken)} could bring as little as ${cash(leastProceeds(market, order))}. None sells below ${cash(worstPrice)}, so some may stay unsold.`,
      ),
  ];
}

export function remarks(market, order) {
  const blocked = obstacle(market, order);
  if (blocked) return h("p.note.warn.obstacle", `${blocked}.`);
  const { side, action, taken, resting, expiresAt } = order;
  const other = side === "yes" ? "no" : "yes";
  const pairs = action === "buy" ? least(taken + resting, sellable(market.id, other)) : 0n;
  const waiting = taken
    ? `${count(taken)} trade now, and ${count(resting)} wait`
    : "This order waits";
  const end = expiresAt ? `, or until ${deadline(expiresAt)}` : "";
  return [
    cautions(market, order),
    resting > 0n && h("p.hint", `${waiting} in the book until filled or cancelled${end}.`),
    pairs > 0n &&
      h(
        "p.hint",
        `${count(pairs)} will pair with your ${other.toUpperCase()} and return ${cash(pairs * market.payout)} in cash.`,
      ),
  ];
}

/** "Bought 10 YES at 6.00, for a fee of 0.24", if there are any fills. */
export function fillsText(order, fills) {
  const qty = sum(fills, (fill) => BigInt(fill.qty));
  if (!qty) return "";
  const value = sum(fills, (fill) => parse(fill.price) * BigInt(fill.qty));
  const fee = sum(fills, (fill) => parse(fill.fee));
  return traded({ ...order, qty }, cash(value / qty)) + (fee ? `, for a fee of ${cash(fee)}` : "");
}

export const receipt = (order, { executedQty, remainingQty, status, reason, fills }) =>
  sentences(
    fillsText(order, fills),
    remainingQty &&
      `Your order for ${count(remainingQty)}${executedQty ? " more" : ""} is in the book`,
    status === "cancelled" && `The rest was cancelled: ${ending(reason)}`,
  );

const named = ({ action, quantity, side }) =>
  `order to ${action} ${count(quantity)} ${side.toUpperCase()}`;

export const doubt = (sent) =>
  `No answer came to your ${named(sent)}, so it may have gone through.`;

/** What became of an order that got no answer. It is null if it never ran. */
export const verdict = (order) =>
  order
    ? `Your ${named(order)} did go through, and ${order.filled ? count(order.filled) : "none"} traded.`
    : "Your order did not go through, and nothing was spent. You can send it again.";
