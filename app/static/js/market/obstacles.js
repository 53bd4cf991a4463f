// What stands in an order's way, in words.

import { account, sellable, spendable } from "../data/account.js";
import { mark, sidePrice } from "../data/markets.js";
import { me } from "../data/session.js";
import { cash, parse } from "../money.js";
import { count, deadline } from "../words.js";
import { roomIn } from "./exposure.js";
import { REFUND, result, timing } from "./labels.js";
import { affordable, costOfOne } from "./quote.js";

/** Why the order will not be sent, if it will not. */
export const obstacle = (market, order) =>
  (account.available !== null && beyondMeans(market, order)) || againstBook(market, order);

function beyondMeans(market, { side, action, quantity, limit, amount, value, total }) {
  if (action === "sell") {
    const held = sellable(market.id, side);
    return quantity > held && `You have ${count(held)} ${side.toUpperCase()} to sell`;
  }
  const means = spendable();
  if (limit ? quantity > affordable(market, limit, means) : (amount ?? total) > means)
    return `Not enough cash: you have ${cash(means)}`;
  const room = roomIn(market);
  if (room === null || (limit ? limit * quantity : value) <= room) return false;
  const most = cash(parse(market.maxExposure));
  return `Each person may stake at most ${most} on this question, and you have room for ${cash(room)}`;
}

function againstBook(market, { limit, postOnly, taken, stop, bestPrice }) {
  if (postOnly && (taken || stop))
    return "At this price it would trade at once, and you have asked that it only wait";
  if (taken || (limit && !stop)) return false;
  return {
    own: "Nothing can trade: your own order is in the way. Cancel that one first",
    book: "Nothing can trade: there are no offers. Choose Limit to name your price and wait",
    amount: bestPrice && `The smallest bet is ${cash(costOfOne(market, bestPrice))}`,
  }[stop];
}

/** What to know of an order that can be sent. */
export const warnings = (market, order) =>
  [shortfall(order), poorPrice(market, order)].filter(Boolean);

const shortfall = ({ taken, stop }) =>
  ({
    own: `At most ${count(taken)} will trade: this stops if it reaches your own order`,
    book: `Only ${count(taken)} will trade: no more are on offer`,
  })[stop];

function poorPrice(market, { side, action, average, bestPrice }) {
  if (average === null) return false;
  const worseThan = (price) => (action === "buy" ? average - price : price - average);
  const opening = `Your average price, ${cash(average)}, is far from`;
  const slip = worseThan(bestPrice);
  if (20n * slip > market.payout || (4n * slip > bestPrice && slip > market.tick))
    return `${opening} the best, ${cash(bestPrice)}. A smaller order gets a better price`;
  const fair = sidePrice(market, side, mark(market));
  const isFar = fair !== null && 5n * worseThan(fair) > market.payout;
  return isFar && `${opening} the ${cash(fair)} that the chance suggests`;
}

/** A heading and a sentence, if this user cannot trade here at all. */
export function whyShut(market) {
  const waiting = "Open orders stay, and can be cancelled.";
  switch (market.status) {
    case "scheduled":
      return ["Not open yet", `Trading starts ${deadline(market.opensAt)}.`];
    case "paused":
      return market.pausedWithExchange
        ? [
            "The whole exchange is paused",
            `Nobody can trade until an operator resumes it. ${waiting}`,
          ]
        : ["Trading is paused", waiting];
    case "closed":
      if (market.pending) return ["Trading has closed", `${timing(market)}.`];
      return ["Trading has closed", "Holders are paid when the operator settles the market."];
    case "settled": {
      if (market.refunded) return ["Refunded", REFUND];
      const paid = `Each YES paid ${cash(market.yesValue)} and each NO paid ${cash(market.payout - market.yesValue)}.`;
      return [`Settled: ${result(market)}`, paid];
    }
  }
  if (me.suspended)
    return ["Your account is suspended", "You cannot trade until an operator restores it."];
  return (
    me.operator &&
    !me.userId && ["The operator's key has no account", "Sign in as a user to trade."]
  );
}
