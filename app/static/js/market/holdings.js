// A user's positions and open orders, as the market page and the portfolio both show them.

import { account, openOrders, refreshAccount, sellable } from "../data/account.js";
import { anyMarket, mark, marketNamed } from "../data/markets.js";
import { Source } from "../data/source.js";
import { cash, parse } from "../money.js";
import { h, live } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { shown, sideBadge, signed } from "../ui/parts.js";
import { buttons, lead, number, table, text } from "../ui/table.js";
import { capital, count, deadline } from "../words.js";
import { amend, cancel, cancelAll } from "./amend.js";
import { marketColumn } from "./labels.js";

const ORDERS_AT_A_TIME = 50;

export const heldSides = (position) => ["yes", "no"].filter((side) => position[side] > 0);

/** At the market's mark; at cost while that is not known. */
export function worth({ market: id, yes, no, cost }) {
  const market = marketNamed(id);
  if (!market || mark(market) === null) return parse(cost);
  // An estimate is rounded once, as on the leaderboard, and not for each contract.
  const net =
    market.status === "settled"
      ? BigInt(yes - no) * market.yesValue
      : BigInt(Math.round((yes - no) * Number(market.payout) * market.chance));
  return BigInt(no) * market.payout + net;
}

export const unrealized = (position) => worth(position) - parse(position.cost);

export const positionColumns = [
  text("Holding", (held) =>
    heldSides(held).map((side) => h("span.holding", `${count(held[side])} `, sideBadge(side))),
  ),
  number("Cost", (held) => cash(held.cost)),
  number("Value", (held) => cash(worth(held))),
  number("Unrealized", (held) => signed(unrealized(held))),
];

export const orderColumn = text("Order", (order) => [
  `${capital(order.action)} `,
  sideBadge(order.side),
]);
export const priceColumn = number("Price", (order) => cash(order.price));
export const filledColumn = number(
  "Filled",
  (order) => `${count(order.filled)} of ${count(order.quantity)}`,
);

const termsColumn = text("Order", (order) => [
  orderColumn.cell(order),
  order.postOnly && h("span.hint.term", "Post only"),
  order.expiresAt && h("span.hint.term", `Until ${deadline(order.expiresAt)}`),
]);
const outcomeColumn = lead("Outcome", (row) => h("b", marketNamed(row.market).title));

/** Draws the account with `view`, or says that it is unknown or stale. */
function fromAccount(view) {
  const { available, error, readAt } = account;
  return shown({ value: available, error, readAt, reload: refreshAccount }, view);
}

/** Those in a question's markets, or with null, in all. */
export function openOrdersCard(markets, signal) {
  const ids = markets?.map(({ id }) => id);
  const most = new Source({ orders: ORDERS_AT_A_TIME });
  const columns = [
    ...(!ids ? [marketColumn] : ids.length > 1 ? [outcomeColumn] : []),
    termsColumn,
    priceColumn,
    filledColumn,
    buttons((order) => [
      actionButton("Change", () => amend(order)),
      actionButton("Cancel", () => cancel(order)),
    ]),
  ];
  const showMore = () => most.change({ orders: most.orders + ORDERS_AT_A_TIME });

  const card = h("section.card", { "aria-label": "Open orders" });
  return live(card, [account, anyMarket, most], signal, () => {
    const orders = openOrders(ids);
    // Once it has shown, it stays: the keyboard's focus may be in it.
    card.hidden = Boolean(ids) && !orders.length && !account.error && !card.dataset.hasShown;
    if (orders.length) card.dataset.hasShown = true;
    return [
      h(
        "div.heading",
        h("h2", "Open orders"),
        orders.length > 1 && actionButton("Cancel all", () => cancelAll(ids)),
      ),
      !card.hidden &&
        fromAccount(() =>
          table(columns, orders.reverse().slice(0, most.orders), {
            keyOf: (order) => order.orderId,
            whenEmpty: "No open orders.",
          }),
        ),
      orders.length > most.orders && actionButton("Show more", showMore, { look: "more" }),
    ];
  });
}

/** What the user holds in a question's markets. `onSell` gets a market and a side. */
export function positionsCard(markets, onSell, signal) {
  function sellButtons(position) {
    const market = marketNamed(position.market);
    const label = (side) =>
      `Sell your ${side.toUpperCase()}${markets.length > 1 ? ` on ${market.title}` : ""}`;
    return heldSides(position)
      .filter((side) => market.status === "open" && sellable(market.id, side))
      .map((side) => actionButton("Sell", () => onSell(market, side), { label: label(side) }));
  }
  const columns = [
    ...(markets.length > 1 ? [outcomeColumn] : []),
    ...positionColumns,
    buttons(sellButtons),
  ];
  const title = markets.length > 1 ? "Your positions" : "Your position";
  const card = h("section.card", { "aria-label": title });
  return live(card, [account, ...markets], signal, () => {
    const held = markets
      .map(({ id }) => account.positions.get(id))
      .filter((position) => position && heldSides(position).length);
    card.hidden = !held.length;
    const rows = () => table(columns, held, { keyOf: (position) => position.market });
    return !card.hidden && [h("h2", title), fromAccount(rows)];
  });
}
