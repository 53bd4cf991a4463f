// A user's orders, fills and statement: their columns on the screen and in a download.

import { filledColumn, orderColumn, priceColumn } from "../market/holdings.js";
import { marketColumn, marketLink, titleOf } from "../market/labels.js";
import { cash, parse } from "../money.js";
import { h } from "../ui/dom.js";
import { signed } from "../ui/parts.js";
import { lead, number, text, time } from "../ui/table.js";
import { capital, count, ending, plural, traded } from "../words.js";

const MOVEMENTS = {
  fill: "Trade",
  redemption: "Pairs redeemed",
  conversion: "NO converted",
  correction: "Result corrected",
  house_return: "Returned by a house",
};

const movement = ({ kind, market }) =>
  kind === "redemption" && !market ? "Sets redeemed" : (MOVEMENTS[kind] ?? capital(kind));

const csvStart = (timeName) => ({
  Time: (row) => new Date(row[timeName]).toISOString(),
  Market: (row) => row.market ?? row.event,
  Question: (row) => row.market && titleOf(row.market),
  Action: (row) => row.action,
  Side: (row) => row.side,
  Price: (row) => row.price,
  Contracts: (row) => row.quantity ?? row.qty,
});

export const ORDERS = {
  path: "/v1/orders",
  whenEmpty: "You have placed no orders yet.",
  keyOf: (order) => order.orderId,
  columns: [
    marketColumn,
    orderColumn,
    { ...priceColumn, cell: (order) => (order.type === "market" ? "Market" : cash(order.price)) },
    filledColumn,
    text("Status", ({ status, reason }) => [
      capital(status),
      reason && h("p.hint", capital(ending(reason))),
    ]),
    time("Placed", "createdAt"),
  ],
  csv: {
    ...csvStart("createdAt"),
    Filled: (order) => order.filled,
    Type: (order) => order.type,
    Status: (order) => order.status,
    Reason: (order) => order.reason && ending(order.reason),
    Order: (order) => order.orderId,
  },
};

export const FILLS = {
  path: "/v1/fills",
  whenEmpty: "None of your orders has traded yet.",
  keyOf: (fill) => fill.tradeId,
  columns: [
    marketColumn,
    orderColumn,
    priceColumn,
    number("Contracts", (fill) => count(fill.qty)),
    number("Fee", (fill) => cash(fill.fee)),
    text("Role", (fill) => capital(fill.role)),
    time("Time", "timestamp"),
  ],
  csv: {
    ...csvStart("timestamp"),
    Fee: (fill) => fill.fee,
    Role: (fill) => fill.role,
    Order: (fill) => fill.orderId,
    Trade: (fill) => fill.tradeId,
  },
};

function detail({ kind, action, side, quantity, price, memo }) {
  if (kind === "fill") return traded({ action, side, qty: quantity }, cash(price));
  return memo || (kind !== "fee" && quantity > 0 && plural(quantity, "contract"));
}

export const STATEMENT = {
  path: "/v1/statement",
  whenEmpty: "No cash has moved yet.",
  keyOf: (line) => line.id,
  columns: [
    lead("What", (line) => [
      h("b", movement(line)),
      line.market ? [" · ", marketLink(line.market)] : line.event && ` · ${line.event}`,
      detail(line) && h("p.hint", detail(line)),
    ]),
    number("Amount", (line) => signed(parse(line.amount))),
    number("Balance after", (line) => cash(line.balanceAfter)),
    time("Time", "time"),
  ],
  csv: {
    ...csvStart("time"),
    What: movement,
    Amount: (line) => line.amount,
    "Balance after": (line) => line.balanceAfter,
    Memo: (line) => line.memo,
  },
};
