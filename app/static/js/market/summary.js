// What the ticket says of an order: before it goes, and after.

import { account, sellable } from "../data/account.js";
import { cash, least, parse, sum } from "../money.js";
import { h } from "../ui/dom.js";
import { figures } from "../ui/parts.js";
import { count, ending, traded } from "../words.js";
import { affordable } from "./quote.js";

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
    isBuy && [`Payout if ${side.toUpperCase()}`, h("b.gain.large", shown("payout"))],
  ]);
}

/** Why the order cannot go ahead in full, if it cannot. */
export function obstacle(market, { side, action, quantity, limit, taken, stop }) {
  const held = sellable(market.id, side);
  const only = taken ? `Only ${count(taken)} will trade: ` : "Nothing can trade: ";
  if (account.available !== null) {
    if (action === "sell" && quantity > held)
      return `You have ${count(held)} ${side.toUpperCase()} to sell`;
    if (action === "buy" && limit && quantity > affordable(market, limit, account.available)) {
      return "This is more than your available cash covers";
    }
  }
  return {
    own: taken
      ? `At most ${count(taken)} will trade: this stops if it reaches your own order`
      : `${only}your own order is in the way. Cancel that one first`,
    cash: `${only}your cash covers no more`,
    book: `${only}${taken ? "no more are on offer" : "there are no offers"}. A limit order can wait at your price`,
  }[stop];
}

export function remarks(market, order) {
  const { side, action, taken, resting } = order;
  const other = side === "yes" ? "no" : "yes";
  const pairs = action === "buy" ? least(taken + resting, sellable(market.id, other)) : 0n;
  const warning = obstacle(market, order);
  const waiting = taken
    ? `${count(taken)} trade now, and ${count(resting)} wait`
    : "This order waits";
  return [
    warning && h("p.note.warn", `${warning}.`),
    !warning && resting > 0n && h("p.hint", `${waiting} in the book until filled or cancelled.`),
    pairs > 0n &&
      h(
        "p.hint",
        `${count(pairs)} will pair with your ${other.toUpperCase()} and return ${cash(pairs * market.payout)} in cash.`,
      ),
  ];
}

export function receipt(order, { executedQty, remainingQty, status, reason, fills, duplicate }) {
  const value = sum(fills, (fill) => parse(fill.price) * BigInt(fill.qty));
  const fee = sum(fills, (fill) => parse(fill.fee));
  const average = executedQty && cash(value / BigInt(executedQty));
  const sentences = [
    duplicate && "This order had already gone through",
    executedQty &&
      traded({ ...order, qty: executedQty }, average) + (fee ? `, for a fee of ${cash(fee)}` : ""),
    remainingQty &&
      `Your order for ${count(remainingQty)}${executedQty ? " more" : ""} is in the book`,
    status === "cancelled" && `The rest was cancelled: ${ending(reason)}`,
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}
