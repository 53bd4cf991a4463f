import { filledColumn, orderColumn, priceColumn } from "../market/holdings.js";
import { marketColumn, marketLink } from "../market/labels.js";
import { cash, parse } from "../money.js";
import { h } from "../ui/dom.js";
import { pagedTable } from "../ui/paged.js";
import { heading, signed, tabs } from "../ui/parts.js";
import { lead, number, text, time } from "../ui/table.js";
import { capital, count, ending } from "../words.js";

const MOVEMENTS = {
  fill: "Trade",
  redemption: "Pairs redeemed",
  conversion: "NO converted",
  correction: "Result corrected",
  house_return: "Returned by a house",
};

const movement = (kind, market) =>
  kind === "redemption" && !market ? "Sets redeemed" : (MOVEMENTS[kind] ?? capital(kind));

export const STATEMENT = {
  path: "/v1/statement",
  whenEmpty: "No cash has moved yet.",
  columns: [
    lead("What", ({ kind, market, event }) => [
      h("b", movement(kind, market)),
      market ? [" · ", marketLink(market)] : event && ` · ${event}`,
    ]),
    number("Contracts", (line) => (line.quantity ? count(line.quantity) : "–")),
    number("Amount", (line) => signed(parse(line.amount))),
    time("Time", "time"),
  ],
};

const LISTS = {
  orders: {
    path: "/v1/orders",
    whenEmpty: "You have placed no orders yet.",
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
  },
  fills: {
    path: "/v1/fills",
    whenEmpty: "None of your orders has traded yet.",
    columns: [
      marketColumn,
      orderColumn,
      priceColumn,
      number("Contracts", (fill) => count(fill.qty)),
      number("Fee", (fill) => cash(fill.fee)),
      text("Role", (fill) => capital(fill.role)),
      time("Time", "timestamp"),
    ],
  },
  statement: STATEMENT,
};

export function historyPage({ id = "orders", signal }) {
  const links = Object.keys(LISTS).map((name) => [`#/history/${name}`, capital(name)]);
  return [
    heading("History"),
    tabs("History", links, `#/history/${id}`),
    h("section.card", pagedTable({ ...LISTS[id], signal }).node),
  ];
}
