// Places orders, and finds out what became of any that got no answer. None is ever sent again later.

import { get } from "./api.js";
import { isFromTheApp, newId, postKept, slotFor } from "./once.js";
import { reading } from "./reading.js";
import { Source } from "./source.js";

const ORDERS = "/v1/orders";
const LATEST_START_MS = 8000; // Twice as long as a request can wait to run once its connection breaks.
const ASK_EVERY_MS = 1000;
const CANCELS_SLOT = "oddsmith.cancels";
const MOST_CANCELS = 500;

const triesEnded = new Source();
// When the last try of each order ended. Those from before a reload ended as this page began.
const endedAt = new Map();

/** The reply, or null if none came. `intent` is what was asked for, without the book's prices. */
export async function placeOrder(body, intent) {
  const slot = slotFor(ORDERS, `${body.market} ${intent}`);
  endedAt.set(slot, Infinity);
  try {
    return await postKept(slot, ORDERS, { ...body, clientOrderId: newId() });
  } finally {
    if (sessionStorage.getItem(slot)) endedAt.set(slot, performance.now());
    else endedAt.delete(slot);
    triesEnded.change();
  }
}

/** The orders in a market whose outcome is unknown. */
export const unanswered = (marketId) =>
  Object.keys(sessionStorage)
    .filter((slot) => slot.startsWith(slotFor(ORDERS)))
    .map((slot) => ({ slot, ...JSON.parse(sessionStorage.getItem(slot)) }))
    .filter(({ slot, market }) => market === marketId && endedAt.get(slot) !== Infinity);

export const isUnanswered = (market, intent) =>
  sessionStorage.getItem(slotFor(ORDERS, `${market} ${intent}`)) !== null;

/** Calls `onKnown` with each unanswered order's intent, and the order, or null if it never ran. */
export function resolveDoubts(market, onKnown, signal) {
  async function ask(askedAt) {
    for (const { slot, clientOrderId } of unanswered(market)) {
      const [order = null] = (await get(ORDERS, { clientOrderId })).items;
      const mayYetRun = !order && askedAt - (endedAt.get(slot) ?? 0) < LATEST_START_MS;
      const isCurrent = sessionStorage.getItem(slot)?.includes(clientOrderId);
      if (mayYetRun || !isCurrent || signal.aborted) continue;
      sessionStorage.removeItem(slot);
      endedAt.delete(slot);
      onKnown(slot.slice(slotFor(ORDERS, `${market} `).length), order);
    }
  }
  reading(ask, { signal, on: [triesEnded], everyMs: ASK_EVERY_MS });
}

const ownCancels = () => JSON.parse(localStorage.getItem(CANCELS_SLOT)) ?? [];

/** An order does not say who cancelled it, so the browser remembers those that it asked for. */
export function noteCancels(orders) {
  const ids = orders.filter(isFromTheApp).map((order) => order.orderId);
  localStorage.setItem(
    CANCELS_SLOT,
    JSON.stringify([...ownCancels(), ...ids].slice(-MOST_CANCELS)),
  );
}

/** A program's orders are left out: it cancels them all day. */
export const wasCancelledElsewhere = (order) =>
  order.reason === "requested" && isFromTheApp(order) && !ownCancels().includes(order.orderId);
