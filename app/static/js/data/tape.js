// One market's latest trades, oldest first, kept live.

import { parse } from "../money.js";
import { get, ignoreRefusal } from "./api.js";
import { marketPath } from "./markets.js";
import { Source } from "./source.js";
import { follow } from "./stream.js";

const KEPT = 500;

/** `isFull` means that there may be earlier trades than these. */
export function followTape(market, signal) {
  const tape = new Source({ trades: [], isLoaded: false, isFull: false });

  function add(trades) {
    const byId = new Map(tape.trades.map((trade) => [trade.id, trade]));
    for (const trade of trades) byId.set(trade.id, { ...trade, price: parse(trade.price) });
    const inOrder = [...byId.values()].sort((one, other) => one.id - other.id);
    tape.change({ trades: inOrder.slice(-KEPT), isLoaded: true, isFull: inOrder.length >= KEPT });
  }
  const load = () =>
    get(marketPath(market.id, "/trades"), { limit: KEPT }).then(
      (page) => add(page.items),
      ignoreRefusal,
    );

  const onTrade = ({ e, t, p, q, m, T }) =>
    e === "gap"
      ? load()
      : add([{ id: t, price: p, quantity: Number(q), isBuyerMaker: m, timestamp: T }]);
  follow(`trade@${market.id}`, onTrade, signal);
  // Trades have no snapshot. The ticker's shows that the stream has begun, or has begun again.
  follow(`ticker@${market.id}`, (data) => data.snapshot && load(), signal);
  load();
  return tape;
}
