// Markets, with their prices as BigInts. Each has one object, which every view of it shares.

import { parse, RATE_PLACES } from "../money.js";
import { get, ignoreRefusal } from "./api.js";
import { whileNotLive } from "./reading.js";
import { Source } from "./source.js";
import { follow } from "./stream.js";

const PRICES = ["payout", "tick", "yesValue", "bestBid", "bestAsk", "lastPrice"];

const known = new Map();
const loading = new Map();

/** Changes when any market does. */
export const anyMarket = new Source();

export const marketPath = (id, rest = "") => `/v1/markets/${encodeURIComponent(id)}${rest}`;

/**
 * Takes in a market as the API gives it, or the fields of one that a stream gives. A field that was
 * heard of after `askedAt` stays as it is, so that a slow answer cannot undo what a stream has said.
 */
export function remember({ e, s, market: id = s, ...fields }, askedAt = performance.now()) {
  for (const name of PRICES) if (name in fields) fields[name] = parse(fields[name]);
  if ("feeRate" in fields) fields.feeRate = parse(fields.feeRate, RATE_PLACES);
  if (!known.has(id)) known.set(id, new Source({ id, heardAt: {} }));
  const market = known.get(id);
  for (const name of Object.keys(fields)) {
    if (market.heardAt[name] > askedAt) delete fields[name];
    else market.heardAt[name] = askedAt;
  }
  market.change(fields);
  anyMarket.change();
  return market;
}

export async function loadMarket(id) {
  const askedAt = performance.now();
  return remember(await get(marketPath(id)), askedAt);
}

/** The market if it is known. If not, it is asked for, and `anyMarket` changes when it comes. */
export function marketNamed(id) {
  if (!known.has(id) && !loading.has(id)) {
    const forget = (error) => error.code !== "NOT_FOUND" && loading.delete(id);
    loading.set(id, loadMarket(id).catch(forget));
  }
  return known.get(id);
}

const streamed = new WeakMap();

/**
 * Streams a market's prices and status until `signal` aborts. Asking twice does no harm. The stream
 * lacks an edit's text and much else, so `onNews` is called when the market should be read again.
 */
export function streamMarket(market, signal, onNews) {
  if (!streamed.has(signal)) streamed.set(signal, new Set());
  if (streamed.get(signal).has(market)) return;
  streamed.get(signal).add(market);
  follow(`ticker@${market.id}`, remember, signal);
  // The revision is not taken from here, since it vouches for the text.
  const onStatus = ({ revision, snapshot, ...fields }) => {
    const differs = ["status", "outcome", "note"].some((name) => fields[name] !== market[name]);
    const isNews = !snapshot || differs || revision !== market.revision;
    remember(fields);
    if (isNews) onNews();
  };
  follow(`status@${market.id}`, onStatus, signal);
}

const followed = new WeakMap();

/** Keeps an unsettled market live, over HTTP if need be, for a page that does not read it itself. */
export function followMarket(market, signal) {
  if (market.status === "settled") return;
  if (!followed.has(signal)) {
    const ids = new Set();
    followed.set(signal, ids);
    whileNotLive(async () => {
      for (const id of ids) await loadMarket(id);
    }, signal);
  }
  followed.get(signal).add(market.id);
  streamMarket(market, signal, () => loadMarket(market.id).catch(ignoreRefusal));
}

/** Turns a YES price into the price of `side`, and back. */
export const sidePrice = (market, side, price) =>
  price === null || side === "yes" ? price : market.payout - price;

/** Whether an order rests as a bid in the YES book, and so takes from its asks. */
export const isBid = ({ side, action }) => (side === "yes") === (action === "buy");

/** The price at which an order would start to trade, or null. */
export const bestPrice = (market, order) =>
  sidePrice(market, order.side, isBid(order) ? market.bestAsk : market.bestBid);

/** What one YES is taken to be worth: what it paid, or its chance of the payout. Null if unknown. */
export function mark({ status, yesValue, chance, payout }) {
  if (status === "settled") return yesValue;
  return chance === null ? null : BigInt(Math.round(chance * Number(payout)));
}

export const percentOf = (market, price) => (100 * Number(price)) / Number(market.payout);

/** "62%". A price strictly inside the range never rounds to a certainty. */
export function chance(market, price = mark(market)) {
  if (price === null) return "–";
  const rounded = Math.round(percentOf(market, price));
  if (rounded === 0 && price > 0n) return "<1%";
  return rounded === 100 && price < market.payout ? ">99%" : `${rounded}%`;
}
