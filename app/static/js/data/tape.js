// One market's latest trades, newest first, kept live.

import { parse } from "../money.js";
import { get } from "./api.js";
import { marketPath } from "./markets.js";
import { reading } from "./reading.js";
import { Source } from "./source.js";
import { follow } from "./stream.js";

const KEPT = 12;
const SELDOM_MS = 60_000;

/** A `reading` of the trades, to which the stream adds. */
export function followTape(market, signal) {
  const missed = new Source();
  let latest = [];

  function add(trades) {
    const byId = new Map(latest.map((trade) => [trade.id, trade]));
    for (const trade of trades) byId.set(trade.id, { ...trade, price: parse(trade.price) });
    return (latest = [...byId.values()].sort((one, other) => other.id - one.id).slice(0, KEPT));
  }
  const load = async () =>
    add((await get(marketPath(market.id, "/trades"), { limit: KEPT })).items);
  const tape = reading(load, { signal, on: [missed], everyMs: SELDOM_MS });

  function onTrade({ e, t, p, q, m, T }) {
    if (e === "gap") return missed.change();
    add([{ id: t, price: p, quantity: Number(q), isBuyerMaker: m, timestamp: T }]);
    if (tape.value) tape.change({ value: latest });
  }
  follow(`trade@${market.id}`, onTrade, signal);
  // Trades have no snapshot. The ticker's shows that the stream has begun, or has begun again.
  follow(`ticker@${market.id}`, (data) => data.snapshot && missed.change(), signal);
  return tape;
}
