// What an order would do against the book as it stands. The sums are the matcher's own.

import { least, RATE_PLACES, sum } from "../money.js";

const RATE_UNIT = 10n ** BigInt(RATE_PLACES);

// Cash is scaled by this so that a fee is exact until it is rounded up, once.
const scaleOf = (market) => market.payout * RATE_UNIT;
const scaledFee = (market, price) => price * (market.payout - price) * market.feeRate;
const scaledCost = (market, price) => price * scaleOf(market) + scaledFee(market, price);

/** The most contracts that `cash` buys at one price, with the fee. */
export const affordable = (market, price, cash) =>
  (cash * scaleOf(market)) / scaledCost(market, price);

/**
 * `order` has `action`, `quantity` and `limit`, which is null on a market order. `levels` are best
 * first. `ownSizes` has, by price, how much of a level is the user's own. `cash` may be null.
 * `stop` in the result says why less than the whole would trade or rest: "own", "cash" or "book".
 */
export function quote(market, order, levels, ownSizes, cash) {
  const isBuy = order.action === "buy";
  const isMarket = order.limit === null;
  let budget = isMarket && isBuy && cash !== null ? cash * scaleOf(market) : null;
  let [wanted, stop] = [order.quantity, null];
  const fills = [];
  for (const { price, size } of levels) {
    if (!wanted || stop || (!isMarket && (isBuy ? price > order.limit : price < order.limit)))
      break;
    let quantity = least(wanted, size);
    if (ownSizes.has(price)) {
      // The book does not show who is first at a price, so this is the most that could trade.
      const others = size - least(size, ownSizes.get(price));
      [quantity, stop] = [least(wanted, others), "own"];
    }
    if (budget !== null) {
      const paidFor = budget / scaledCost(market, price);
      if (paidFor < quantity) [quantity, stop] = [paidFor, "cash"];
      budget -= quantity * scaledCost(market, price);
    }
    if (quantity) fills.push({ price, quantity });
    wanted -= quantity;
  }
  if (wanted && isMarket) stop ??= "book";

  const taken = order.quantity - wanted;
  const resting = stop ? 0n : wanted;
  const value = sum(fills, (fill) => fill.price * fill.quantity) + resting * (order.limit ?? 0n);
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
    worstPrice: fills.at(-1)?.price ?? null,
  };
}
