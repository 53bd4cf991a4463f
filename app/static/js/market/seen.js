// The quotes that the ticket has lately shown, so that nobody trades on one that they could not read.

import { intentOf } from "./draft.js";

const READING_MS = 1500;

const isWorse = (order, than) =>
  order.action === "buy"
    ? order.total > than.total || order.total * than.taken > than.total * order.taken
    : order.taken > than.taken || order.total * than.taken < than.total * order.taken;

export function quotesSeen() {
  let shown = [];

  /** Notes what is on screen from now on, which may be no order. */
  function show(order) {
    const now = performance.now();
    if (shown.length) shown.at(-1).untilMs = now;
    const mayBeInMind = (old) =>
      intentOf(old.order) === intentOf(order) && now - old.untilMs < READING_MS;
    shown = order ? [...shown.filter(mayBeInMind), { order }] : [];
  }

  /** A quote that the person may still have in mind, and that this market order falls short of. */
  function betterThan(order) {
    show(order);
    return order.limit === null && shown.find((old) => isWorse(order, old.order))?.order;
  }
  return { show, betterThan };
}
