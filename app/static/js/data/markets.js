// Markets, with their prices as BigInts. Each has one object, which every view of it shares.

import { parse, RATE_PLACES } from "../money.js";
import { get, ignoreRefusal } from "./api.js";
import { Source } from "./source.js";
import { follow } from "./stream.js";

const PRICES = ["payout", "tick", "yesValue", "bestBid", "bestAsk", "lastPrice"];

const known = new Map();
const loading = new Map();

/** Changes when any market does. */
export const anyMarket = new Source();

export const marketPath = (id, rest = "") => `/v1/markets/${encodeURIComponent(id)}${rest}`;

/** Takes in a market as the API gives it, or the fields of one that a stream gives. */
export function remember({ e, s, market: id = s, ...fields }) {
  for (const name of PRICES) if (name in fields) fields[name] = parse(fields[name]);
  if ("feeRate" in fields) fields.feeRate = parse(fields.feeRate, RATE_PLACES);
  if (!known.has(id)) known.set(id, new Source({ id }));
  known.get(id).change(fields);
  anyMarket.change();
  return known.get(id);
}

export const loadMarket = async (id) => remember(await get(marketPath(id)));

/** The market if it is known. If not, it is asked for, and `anyMarket` changes when it comes. */
export function marketNamed(id) {
  if (!known.has(id) && !loading.has(id)) {
    const forget = (error) => error.code !== "NOT_FOUND" && loading.delete(id);
    loading.set(id, loadMarket(id).catch(forget));
  }
  return known.get(id);
}

const followed = new WeakMap();

/** Keeps a market's prices and status live until `signal` aborts. Asking twice does no harm. */
export function followMarket({ id, status }, signal) {
  if (!followed.has(signal)) followed.set(signal, new Set());
  if (status === "settled" || followed.get(signal).has(id)) return;
  followed.get(signal).add(id);
  follow(`ticker@${id}`, remember, signal);
  const onStatus = (data) => {
    remember(data);
    if (!data.snapshot) loadMarket(id).catch(ignoreRefusal); // An edit's text is not in the stream.
  };
  follow(`status@${id}`, onStatus, signal);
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
