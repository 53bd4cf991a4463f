// One market's order book, kept live.

import { parse } from "../money.js";
import { openOrders } from "./account.js";
import { get } from "./api.js";
import { isBid, marketPath, sidePrice } from "./markets.js";
import { reading } from "./reading.js";
import { Source } from "./source.js";
import { connection, follow } from "./stream.js";

/**
 * It is read over HTTP whenever the stream is not bringing it. `isStale` holds while neither does,
 * and `first` settles after the first try.
 */
export function followBook(market, signal) {
  const book = new Source({ market, bids: new Map(), asks: new Map() });
  Object.assign(book, { isLoaded: false, isStale: false });
  let isStreamed = false;

  function replace(bids, asks) {
    [book.bids, book.asks, book.isStale] = [new Map(), new Map(), false];
    apply(book, bids, asks);
  }
  function onDepth({ b, a, snapshot }) {
    isStreamed = true;
    if (snapshot) replace(b, a);
    else apply(book, b, a);
  }
  async function load() {
    if (isStreamed) return;
    const { bids, asks } = await get(marketPath(market.id, "/depth"));
    if (!isStreamed) replace(bids, asks);
  }
  follow(`depth@${market.id}`, onDepth, signal);
  connection.watch(() => {
    if (connection.state !== "lost" || !isStreamed) return;
    isStreamed = false;
    book.change({ isStale: true });
  }, signal);
  const fallback = reading(load, { signal });
  fallback.watch(() => fallback.error && !isStreamed && book.change({ isStale: true }), signal);
  return Object.assign(book, { first: fallback.first });
}

/** The levels that an order would take, best first, in the prices of its side. `own` is the user's. */
export function levelsFor(book, order) {
  const { market } = book;
  const owned = new Map();
  for (const own of openOrders([market.id]).filter((one) => isBid(one) !== isBid(order))) {
    const price = sidePrice(market, own.side, parse(own.price));
    owned.set(price, (owned.get(price) ?? 0n) + BigInt(own.quantity - own.filled));
  }
  const direction = order.action === "buy" ? 1 : -1;
  return [...(isBid(order) ? book.asks : book.bids)]
    .map(([price, size]) => ({
      price: sidePrice(market, order.side, price),
      size,
      own: owned.get(price) ?? 0n,
    }))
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
