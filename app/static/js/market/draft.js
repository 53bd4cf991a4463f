// The order in the ticket: read from its fields, priced against the book, and spelt for the API.

import { sellable, spendable } from "../data/account.js";
import { Refusal } from "../data/api.js";
import { levelsFor } from "../data/book.js";
import { exchange } from "../data/session.js";
import { cash, editable, least, parse, plain } from "../money.js";
import { cashIn, decimalIn, invalid, timeIn } from "../ui/fields.js";
import { count } from "../words.js";
import { roomIn } from "./exposure.js";
import { affordable, quote } from "./quote.js";

const mostContracts = () => BigInt(exchange.limits.quantity);

export const isByAmount = ({ type, action }) => type === "simple" && action === "buy";

export function priceIn(values, market) {
  const price = parse(decimalIn(values, "price"));
  if (price === null || price <= 0n || price >= market.payout || price % market.tick) {
    const range = `${cash(market.tick)} to ${cash(market.payout - market.tick)}`;
    throw invalid("price", `must be from ${range}, in steps of ${cash(market.tick)}`);
  }
  return price;
}

export function quantityIn(values, fewest = 1n, most = mostContracts()) {
  const quantity = parse(decimalIn(values, "quantity"), 0);
  if (quantity === null || quantity < fewest || quantity > most)
    throw invalid("quantity", `must be a whole number from ${count(fewest)} to ${count(most)}`);
  return quantity;
}

function priced(book, order) {
  if (!book.isLoaded && order.limit === null)
    throw new Refusal({ message: "The prices are not known yet. Try again in a moment" });
  return { ...order, ...quote(book.market, order, levelsFor(book, order)) };
}

const spending = (book, side, amount) =>
  priced(book, { side, action: "buy", limit: null, quantity: mostContracts(), amount });

/** The order that the fields describe, with its quote. Throws a refusal if a field is wrong. */
export function draft(book, values) {
  const { side, action, type } = values;
  if (isByAmount(values)) return spending(book, side, cashIn(values, "amount"));
  const limit = type === "limit" ? priceIn(values, book.market) : null;
  const options = limit && {
    expiresAt: timeIn(values, "expiresAt"),
    postOnly: Boolean(values.postOnly),
  };
  const quantity = quantityIn(values);
  return priced(book, { side, action, limit, quantity, amount: null, ...options });
}

/** What the person asked for, without what was worked out from the book. */
export const intentOf = ({ side, action, quantity, limit, amount }) =>
  [side, action, quantity, limit, amount].join();

/** The fields of the largest order that the user's contracts or cash, and the market, allow. */
export function largest(book, values) {
  const { market } = book;
  if (values.action === "sell")
    return { quantity: least(mostContracts(), sellable(market.id, values.side)) };
  const means = least(spendable() ?? 0n, roomIn(market) ?? spendable() ?? 0n);
  if (isByAmount(values)) return { amount: editable(means, 0) };
  if (values.type === "market") return { quantity: spending(book, values.side, means).taken };
  return { quantity: least(mostContracts(), affordable(market, priceIn(values, market), means)) };
}

/** A market order is bounded by its quote, so a book that has moved cannot make it cost more. */
export function requestFor(market, order) {
  const { side, action, quantity, limit, taken, worstPrice, total, expiresAt, postOnly } = order;
  const named = { market: market.id, side, action };
  if (limit !== null)
    return { ...named, quantity: Number(quantity), price: plain(limit), expiresAt, postOnly };
  return {
    ...named,
    type: "market",
    quantity: Number(order.amount === null && order.stop === "own" ? quantity : taken),
    price: plain(worstPrice),
    ...(action === "buy" && { maxCost: plain(total) }),
  };
}
