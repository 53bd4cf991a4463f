// The limit on what one user may have at stake on a question.

import { account, openOrders } from "../data/account.js";
import { marketNamed } from "../data/markets.js";
import { parse, sum } from "../money.js";

/** How much more the user may stake, or null if there is no limit. */
export function roomIn(market) {
  if (!market.maxExposure) return null;
  const counts = ({ market: id }) =>
    id === market.id || (market.event && marketNamed(id)?.event === market.event);
  const held = sum([...account.positions.values()].filter(counts), ({ cost }) => parse(cost));
  const ordered = sum(openOrders().filter(counts), ({ lockedCash }) => parse(lockedCash));
  const room = parse(market.maxExposure) - held - ordered;
  return room > 0n ? room : 0n;
}
