// One market's order book, kept live.

import { parse } from "../money.js";
import { get, ignoreRefusal } from "./api.js";
import { isBid, marketPath, sidePrice } from "./markets.js";
import { Source } from "./source.js";
import { connection, follow } from "./stream.js";

/** `isStale` holds from the loss of the connection until the next snapshot. */
export function followBook(market, signal) {
  const isStale = connection.state === "lost";
  const book = new Source({ market, bids: new Map(), asks: new Map(), isLoaded: false, isStale });
  const onDepth = ({ b, a, snapshot }) => {
    if (snapshot) [book.bids, book.asks, book.isStale] = [new Map(), new Map(), false];
    apply(book, b, a);
  };
  follow(`depth@${market.id}`, onDepth, signal);
  connection.watch(() => connection.state === "lost" && book.change({ isStale: true }), signal);
  // So that there is a book to trade on even if the gateway is down.
  get(marketPath(market.id, "/depth")).then(
    ({ bids, asks }) => book.isLoaded || apply(book, bids, asks),
    ignoreRefusal,
  );
  return book;
}

/** The levels that an order would take, best first, in the prices of its side. */
export function levelsFor(book, order) {
  const direction = order.action === "buy" ? 1 : -1;
  return [...(isBid(order) ? book.asks : book.bids)]
    .map(([price, size]) => ({ price: sidePrice(book.market, order.side, price), size }))
    .sort((one, other) => (one.price > other.price ? direction : -direction));
}

function apply(book, bids, asks) {
  for (const [levels, changes] of [
    [book.bids, bids],
    [book.asks, asks],
  ]) {
    for (const [price, size] of changes) {
      if (size === "0") levels.delete(parse(price));
      else levels.set(parse(price), BigInt(size));
    }
  }
  book.change({ isLoaded: true });
}
