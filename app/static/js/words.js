// How times, counts and the API's terms are written for people.

import { count } from "./numbers.js";

export { count };

export const plural = (number, noun) =>
  `${count(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "CREATE_MARKET" and "feeRate" become "Create market" and "Fee rate". */
export const spelledOut = (name) =>
  capital(
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .replaceAll("_", " ")
      .toLowerCase(),
  );

function timeFormat(options) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
}

export const day = timeFormat({ dateStyle: "medium" });
export const moment = timeFormat({ dateStyle: "medium", timeStyle: "short" });
/** For a time that someone may act on, such as a closing time: with its zone. */
export const deadline = timeFormat({
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});
export const shortDay = timeFormat({ month: "short", day: "numeric" });
export const minute = timeFormat({ timeStyle: "short" });
export const second = timeFormat({ timeStyle: "medium" });

/** "Bought 10 YES at 6.00", from a fill and the text of its price. */
export const traded = ({ action, qty, side }, price) =>
  `${action === "buy" ? "Bought" : "Sold"} ${count(qty)} ${side.toUpperCase()} at ${price}`;

const ENDINGS = {
  requested: "on request",
  unfilled: "no more was on offer at that price",
  cost_limit: "it reached its cost limit",
  self_trade: "it reached your own order",
  market_closed: "the market closed",
  market_paused: "the market was paused",
  group_tripped: "its order group reached its limit",
  suspended: "the account was suspended",
  overdrawn: "a refund or a correction took your cash below zero",
  disconnected: "its connection ended",
  expired: "its time ran out",
};

export const ending = (reason) => ENDINGS[reason] ?? reason.replace(/^[A-Z_]+: /, "");
