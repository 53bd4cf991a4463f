// Changing and cancelling open orders.

import { openOrders, refreshAccount } from "../data/account.js";
import { ignoreRefusal, Refusal, request } from "../data/api.js";
import { bestPrice, loadMarket, marketNamed } from "../data/markets.js";
import { noteCancels } from "../data/orders.js";
import { cash, editable, parse, plain } from "../money.js";
import { ask } from "../ui/dialog.js";
import { h, update } from "../ui/dom.js";
import { decimalField, field, valuesOf } from "../ui/fields.js";
import { toast } from "../ui/toast.js";
import { capital, count, ending, plural } from "../words.js";
import { priceIn, quantityIn } from "./draft.js";
import { titleOf } from "./labels.js";
import { fillsText } from "./summary.js";

/** These name the state that is wanted, so sending one again does no harm. */
async function change(method, path, body) {
  try {
    return await request(method, path, body);
  } catch (error) {
    if (!error.mayHaveRun) throw error;
    const message = "No answer came, so this may have gone through. It is safe to try again";
    throw new Refusal({ message });
  } finally {
    refreshAccount();
  }
}

export async function cancel(order) {
  noteCancels([order]);
  await change("DELETE", `/v1/orders/${order.orderId}`);
  toast("Cancelled 1 order.");
}

/** In the markets with these ids, or with null, in all. */
export async function cancelAll(ids) {
  noteCancels(openOrders(ids));
  const filters = ids?.map((market) => ({ market })) ?? [{}];
  const replies = await change(
    "POST",
    "/v1/batch",
    filters.map((data) => ({ type: "CANCEL_ALL", data })),
  );
  const refused = replies.find(({ type }) => type === "ERROR");
  if (refused) throw new Refusal(refused.payload);
  toast(`Cancelled ${plural(replies.flatMap(({ payload }) => payload.orderIds).length, "order")}.`);
}

export async function amend(order) {
  const market = marketNamed(order.market) ?? (await loadMarket(order.market));
  const crossing = h("div", { "aria-live": "polite" });
  const oninput = ({ target }) => update(crossing, crossingNote(market, order, target.form));
  const content = [
    h("p", `${capital(order.action)} ${order.side.toUpperCase()}: ${titleOf(order.market)}`),
    h(
      "div.pair",
      decimalField("Limit price", "price", { value: editable(parse(order.price)), oninput }),
      field("Contracts", "quantity", {
        inputmode: "numeric",
        value: order.quantity,
        hint: order.filled > 0 && `In all, with the ${count(order.filled)} already filled.`,
      }),
    ),
    h("p.hint", "A new price or more contracts puts it behind other orders at that price."),
    crossing,
  ];
  ask("Change order", content, "Save", async (values) => {
    const price = plain(priceIn(values, market));
    const quantity = Number(quantityIn(values, BigInt(order.filled + 1)));
    const reply = await change("PATCH", `/v1/orders/${order.orderId}`, { price, quantity });
    const ended = reply.status === "cancelled" && `The rest was cancelled: ${ending(reply.reason)}`;
    return `${["Order changed", fillsText(order, reply.fills), ended].filter(Boolean).join(". ")}.`;
  });
}

function crossingNote(market, order, form) {
  const best = bestPrice(market, order);
  try {
    const price = priceIn(valuesOf(form), market);
    if (best === null || (order.action === "buy" ? price < best : price > best)) return null;
  } catch (error) {
    return ignoreRefusal(error);
  }
  const words = order.postOnly
    ? "This order is post only, and at this price it would trade at once."
    : `At this price it trades at once, starting at ${cash(best)}.`;
  return h("p.note.warn", words);
}
