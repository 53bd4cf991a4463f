// The order in the ticket: read from its fields, priced against the book, and spelt for the API.

import { openOrders, sellable, spendable } from "../data/account.js";
import { levelsFor } from "../data/book.js";
import { isBid, sidePrice } from "../data/markets.js";
import { exchange } from "../data/session.js";
import { cash, least, parse, plain } from "../money.js";
import { invalid } from "../ui/fields.js";
import { count } from "../words.js";
import { affordable, quote } from "./quote.js";

function readLimit(market, { type, price }) {
  if (type === "market") return null;
  const limit = parse(price);
  if (limit === null || limit <= 0n || limit >= market.payout || limit % market.tick) {
    const range = `${cash(market.tick)} to ${cash(market.payout - market.tick)}`;
    throw invalid("price", `must be from ${range}, in steps of ${cash(market.tick)}`);
  }
  return limit;
}

/** The order that the fields describe, with its quote. Throws a refusal if a field is wrong. */
export function draft(book, values) {
  const { market } = book;
  const limit = readLimit(market, values);
  const quantity = parse(values.quantity, 0);
  if (quantity === null || quantity < 1n || quantity > exchange.limits.quantity) {
    throw invalid(
      "quantity",
      `must be a whole number from 1 to ${count(exchange.limits.quantity)}`,
    );
  }
  const order = { side: values.side, action: values.action, quantity, limit };
  const ownSizes = new Map();
  for (const own of openOrders(market.id).filter((one) => isBid(one) !== isBid(order))) {
    const price = sidePrice(market, order.side, sidePrice(market, own.side, parse(own.price)));
    ownSizes.set(price, (ownSizes.get(price) ?? 0n) + BigInt(own.quantity - own.filled));
  }
  return {
    ...order,
    ...quote(market, order, levelsFor(book, order), ownSizes, spendable()),
  };
}

/** The largest quantity that the user's contracts or cash, and the book, allow. */
export function largest(book, values) {
  const { market } = book;
  const most = BigInt(exchange.limits.quantity);
  if (values.action === "sell") return least(most, sellable(market.id, values.side));
  if (values.type === "market") return draft(book, { ...values, quantity: `${most}` }).taken;
  return least(most, affordable(market, readLimit(market, values), spendable() ?? 0n));
}

/** A market order is bounded by its quote, so a book that has moved cannot make it cost more. */
export function requestFor(market, { side, action, quantity, limit, worstPrice, total }) {
  const order = { market: market.id, side, action, quantity: Number(quantity) };
  if (limit !== null) return { ...order, price: plain(limit) };
  const bounds = worstPrice && {
    price: plain(worstPrice),
    ...(action === "buy" && { maxCost: plain(total) }),
  };
  return { ...order, type: "market", ...bounds };
}
