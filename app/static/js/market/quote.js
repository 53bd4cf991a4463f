// What an order would do against the book as it stands. The sums are the matcher's own.

import { least, RATE_PLACES, sum } from "../money.js";

const RATE_UNIT = 10n ** BigInt(RATE_PLACES);

// Cash is scaled by this so that a fee is exact until it is rounded up, once.
const scaleOf = (market) => market.payout * RATE_UNIT;
const scaledFee = (market, price) => price * (market.payout - price) * market.feeRate;
const scaledCost = (market, price) => price * scaleOf(market) + scaledFee(market, price);

/** What one contract costs at a price, with the fee. */
export const costOfOne = (market, price) =>
  (scaledCost(market, price) + scaleOf(market) - 1n) / scaleOf(market);

/** The fee on one contract is highest at even odds. */
export const mostFee = (market) => costOfOne(market, market.payout / 2n) - market.payout / 2n;

/** The most contracts that `cash` buys at one price, with the fee. */
export const affordable = (market, price, cash) =>
  (cash * scaleOf(market)) / scaledCost(market, price);

/**
 * `order` has `action`, `quantity`, `limit`, which is null on a market order, and `amount`, which is
 * the most to spend or null. `levels` are best first. `stop` in the result says why less than the
 * whole quantity would trade or rest: "own", "amount" or "book".
 */
export function quote(market, order, levels) {
  const isBuy = order.action === "buy";
  const isMarket = order.limit === null;
  let budget = order.amount === null ? null : order.amount * scaleOf(market);
  let [wanted, stop] = [order.quantity, null];
  const fills = [];
  for (const { price, size, own } of levels) {
    if (!wanted || stop || (!isMarket && (isBuy ? price > order.limit : price < order.limit)))
      break;
    let quantity = least(wanted, size);
    // The book does not show who is first at a price, so this is the most that could trade.
    if (own) [quantity, stop] = [least(wanted, size - least(size, own)), "own"];
    if (budget !== null) {
      const paidFor = budget / scaledCost(market, price);
      if (paidFor < quantity) [quantity, stop] = [paidFor, "amount"];
      budget -= quantity * scaledCost(market, price);
    }
    if (quantity) fills.push({ price, quantity });
    wanted -= quantity;
  }
  if (wanted && isMarket) stop ??= "book";

  const taken = order.quantity - wanted;
  const resting = stop ? 0n : wanted;
  const traded = sum(fills, (fill) => fill.price * fill.quantity);
  const value = traded + resting * (order.limit ?? 0n);
  const exactFee = sum(fills, (fill) => scaledFee(market, fill.price) * fill.quantity);
  const fee = (exactFee + scaleOf(market) - 1n) / scaleOf(market);
  return {
    taken,
    resting,
    stop,
    value,
    fee,
    total: isBuy ? value + fee : value - fee,
    payout: (taken + resting) * market.payout,
    bestPrice: levels[0]?.price ?? null,
    average: taken ? traded / taken : null,
    worstPrice: fills.at(-1)?.price ?? null,
  };
}

/** What a quoted sale brings if all of it trades at its worst price. */
export const leastProceeds = (market, order) =>
  quote(market, order, [{ price: order.worstPrice, size: order.taken, own: 0n }]).total;
