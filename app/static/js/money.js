// Money is a BigInt of ten-thousandths, as in the engine. Floats only place things on the screen.

import { typed, written } from "./numbers.js";

const PLACES = 4;
export const RATE_PLACES = 6;

/** A decimal string or a JSON price, read exactly. Null if it is not one, or is off the grid. */
export function parse(value, places = PLACES) {
  const text = typeof value === "number" ? value.toFixed(places) : (value ?? "").trim();
  const [, sign, whole, fraction = ""] = /^(-?)(?=\.?\d)(\d*)(?:\.(\d*))?$/.exec(text) ?? [];
  if (whole === undefined || /[1-9]/.test(fraction.slice(places))) return null;
  return BigInt(sign + (whole || "0") + fraction.slice(0, places).padEnd(places, "0"));
}

/** For the API: "1234.50". Further places show only when they are not zero. */
export function plain(amount, fewestPlaces = 2) {
  const digits = (amount < 0n ? -amount : amount).toString().padStart(PLACES + 1, "0");
  const fraction = digits.slice(-PLACES).replace(/0+$/, "").padEnd(fewestPlaces, "0");
  return `${amount < 0n ? "-" : ""}${digits.slice(0, -PLACES)}.${fraction}`;
}

/** For an input. */
export const editable = (amount, fewestPlaces) =>
  typed(plain(amount, fewestPlaces).replace(/\.$/, ""));

/** For reading: "1,234.50". Takes a BigInt, or a value as the API spells it. */
export function cash(value, fewestPlaces) {
  if (value === null) return "–";
  const amount = typeof value === "bigint" ? value : parse(value);
  // Two places or four: with three, "4.758" could be taken for thousands.
  return written(plain(amount, fewestPlaces ?? (amount % 100n ? PLACES : 2)));
}

/** With as many places as the market's tick, so that a column of prices lines up. */
export const priceText = (price, market) => cash(price, plain(market.tick).split(".")[1].length);

export const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0n);

export const least = (a, b) => (a < b ? a : b);
