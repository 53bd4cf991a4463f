// Markets, with their prices as BigInts. Each has one object, which every view of it shares.

import { parse, RATE_PLACES } from "../money.js";
import { get, ignoreNotFound, ignoreRefusal } from "./api.js";
import { whileNotLive } from "./reading.js";
import { Source } from "./source.js";
import { follow } from "./stream.js";

const PRICES = ["payout", "tick", "yesValue", "bestBid", "bestAsk", "lastPrice"];

const READS_AT_ONCE = 4;

const known = new Map();

/** Changes when any market does. */
export const anyMarket = new Source();

export const marketPath = (id, rest = "") => `/v1/markets/${encodeURIComponent(id)}${rest}`;
export const eventPath = (id, rest = "") => `/v1/events/${encodeURIComponent(id)}${rest}`;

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

/** Reads those that exist. Once two are of one event, that is read in place of up to 100 outcomes. */
export async function loadMarkets(ids) {
  const [wanted, events] = [new Set(ids), new Map()];
  async function loadOutcomes(event) {
    const askedAt = performance.now();
    for (const each of (await get(eventPath(event))).markets)
      wanted.delete(remember(each, askedAt).id);
  }
  async function work() {
    for (const id of wanted) {
      wanted.delete(id);
      const event = (await loadMarket(id).catch(ignoreNotFound))?.event;
      if (!event || !wanted.size) continue;
      events.set(event, events.has(event) ? (events.get(event) ?? loadOutcomes(event)) : null);
      await events.get(event);
    }
  }
  await Promise.all(Array.from({ length: READS_AT_ONCE }, work));
}

const [asked, unsent] = [new Set(), []];

/** The market if it is known. If not, it is asked for, and `anyMarket` changes when it comes. */
export function marketNamed(id) {
  if (!known.has(id) && !asked.has(id)) {
    asked.add(id);
    if (unsent.push(id) === 1) queueMicrotask(loadUnsent);
  }
  return known.get(id);
}

function loadUnsent() {
  const ids = unsent.splice(0);
  loadMarkets(ids).catch((error) => ignoreRefusal(error) ?? ids.forEach((id) => asked.delete(id)));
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
    whileNotLive(() => loadMarkets(ids), signal);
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
