// A user's positions and open orders, as the market page and the portfolio both show them.

import { account, openOrders, refreshAccount } from "../data/account.js";
import { request } from "../data/api.js";
import { anyMarket, mark, marketNamed } from "../data/markets.js";
import { Source } from "../data/source.js";
import { cash, parse } from "../money.js";
import { h, live } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { sideBadge, signed } from "../ui/parts.js";
import { buttons, number, table, text } from "../ui/table.js";
import { toast } from "../ui/toast.js";
import { capital, count, plural } from "../words.js";
import { marketColumn } from "./labels.js";

const ORDERS_AT_A_TIME = 50;

export const heldSides = (position) => ["yes", "no"].filter((side) => position[side] > 0);

/** At the market's mark; at cost while that is not known. */
export function worth({ market: id, yes, no, cost }) {
  const market = marketNamed(id);
  const price = market ? mark(market) : null;
  return price === null ? parse(cost) : BigInt(yes) * price + BigInt(no) * (market.payout - price);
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

async function cancel(path) {
  const { orderIds } = await request("DELETE", path).finally(refreshAccount);
  toast(`Cancelled ${plural(orderIds?.length ?? 1, "order")}.`);
}

/** Those in one market, or with no `marketId`, in all. */
export function openOrdersCard(marketId, signal) {
  const shown = new Source({ orders: ORDERS_AT_A_TIME });
  const columns = [
    ...(marketId ? [] : [marketColumn]),
    orderColumn,
    priceColumn,
    filledColumn,
    buttons((order) => actionButton("Cancel", () => cancel(`/v1/orders/${order.orderId}`))),
  ];
  const cancelAll = () => cancel(`/v1/orders${marketId ? `?market=${marketId}` : ""}`);
  const showMore = () => shown.change({ orders: shown.orders + ORDERS_AT_A_TIME });

  const card = h("section.card", { "aria-label": "Open orders" });
  return live(card, [account, anyMarket, shown], signal, () => {
    const orders = openOrders(marketId).reverse();
    card.hidden = Boolean(marketId) && !orders.length;
    return [
      h(
        "div.heading",
        h("h2", "Open orders"),
        orders.length > 1 && actionButton("Cancel all", cancelAll),
      ),
      table(columns, orders.slice(0, shown.orders), {
        keyOf: (order) => order.orderId,
        whenEmpty: "No open orders.",
      }),
      orders.length > shown.orders && actionButton("Show more", showMore, { look: "more" }),
    ];
  });
}
