// The form that places an order.

import { account, refreshAccount, sellable } from "../data/account.js";
import { ignoreRefusal, Refusal } from "../data/api.js";
import { bestPrice, mark, sidePrice } from "../data/markets.js";
import { isUnanswered, postOnce } from "../data/once.js";
import { me } from "../data/session.js";
import { Source } from "../data/source.js";
import { cash, plain, priceText } from "../money.js";
import { signInAddress } from "../pages/sign-in.js";
import { h, live } from "../ui/dom.js";
import { choice, decimalField, field, valuesOf } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { capital, count, ending, moment } from "../words.js";
import { draft, largest, requestFor } from "./draft.js";
import { REFUND, result, timing } from "./labels.js";
import { costs, obstacle, receipt, remarks } from "./summary.js";

const ORDERS = "/v1/orders";

/** `fill` sets some of the fields, and takes the keyboard to the ticket. */
export function ticket(book, viewpoint, signal) {
  const { market } = book;
  const edits = new Source();
  const [yesPrice, noPrice, means, summary] = [h("b"), h("b"), h("span"), h("div.stack")];
  const price = decimalField("Limit price", "price");
  const submit = h("button.button.primary.wide");
  const setLargest = () => set({ quantity: largest(book, values()) });

  const element = form(
    [
      h(
        "div.heading",
        choice("Action", "action", { buy: "Buy", sell: "Sell" }),
        choice("Order type", "type", { market: "Market", limit: "Limit" }),
      ),
      choice(
        "Side",
        "side",
        { yes: ["YES ", yesPrice], no: ["NO ", noPrice] },
        { look: "sides", value: viewpoint.side },
      ),
      h(
        "div.pair",
        price,
        field("Contracts", "quantity", { inputmode: "numeric", placeholder: "0" }),
      ),
      me.userId && h("p.means.hint", means, actionButton("Max", setLargest, { look: "link" })),
      summary,
    ],
    submit,
    place,
  );
  const values = () => valuesOf(element);

  async function place(asked) {
    if (!me.userId) return void (location.hash = signInAddress());
    const order = draft(book, asked);
    const intent = [market.id, order.side, order.action, `${order.quantity}`, `${order.limit}`];
    // With no fill quoted, a market order would have no bound. A retry has the bounds it first had.
    if (order.limit === null && !order.taken && !isUnanswered(ORDERS, intent)) {
      throw new Refusal({ message: obstacle(market, order) });
    }
    const placed = await postOnce(ORDERS, "clientOrderId", requestFor(market, order), intent);
    // The book moved first. The ticket stays filled in, to be sent again at the new price.
    if (placed.status === "cancelled" && !placed.executedQty) {
      throw new Refusal({ message: `Nothing traded: ${ending(placed.reason)}` });
    }
    set({ quantity: "" });
    refreshAccount();
    return receipt(order, placed);
  }

  function set(fields) {
    for (const [name, value] of Object.entries(fields)) element.elements[name].value = value;
    onEdit();
  }

  function onEdit() {
    const { side, action, type } = values();
    price.hidden = type === "market";
    submit.dataset.side = side;
    submit.textContent = me.userId
      ? `${capital(action)} ${side.toUpperCase()}`
      : "Sign in to trade";
    if (side !== viewpoint.side) viewpoint.change({ side });
    edits.change();
  }

  // A price typed for one side means something else on the other, so it never carries over.
  function suggestPrice() {
    const likely = bestPrice(market, values()) ?? sidePrice(market, values().side, mark(market));
    set({ price: likely && likely % market.tick === 0n ? plain(likely) : "" });
  }

  element.addEventListener("input", ({ target }) =>
    target.type === "radio" ? suggestPrice() : onEdit(),
  );
  let pricedSide = viewpoint.side;
  viewpoint.watch(() => {
    if (viewpoint.side === pricedSide) return;
    pricedSide = element.elements.side.value = viewpoint.side;
    suggestPrice();
  }, signal);
  suggestPrice();

  const sources = [edits, market, book, account];
  for (const [side, label] of [
    ["yes", yesPrice],
    ["no", noPrice],
  ]) {
    live(label, sources, signal, () => priceText(bestPrice(market, { ...values(), side }), market));
  }
  live(means, sources, signal, () => {
    const { side, action } = values();
    if (action === "buy") return `${cash(account.available)} available`;
    return `${count(sellable(market.id, side))} ${side.toUpperCase()} to sell`;
  });
  live(summary, sources, signal, () => {
    try {
      const order = draft(book, values());
      return [costs(order, order), remarks(market, order)];
    } catch (error) {
      return ignoreRefusal(error) ?? costs(values());
    }
  });

  const notice = live(h("div"), [market], signal, () => {
    const words = whyShut(market);
    element.hidden = Boolean(words);
    return words && [h("h2", words[0]), h("p.muted", words[1])];
  });

  function fill(fields) {
    set(fields);
    element.scrollIntoView({ block: "nearest" });
    element.elements.quantity.focus({ preventScroll: true });
  }
  return { node: h("section.card.ticket", { "aria-label": "Ticket" }, notice, element), fill };
}

function whyShut(market) {
  switch (market.status) {
    case "scheduled":
      return ["Not open yet", `Trading starts ${moment(market.opensAt)}.`];
    case "paused":
      return ["Trading is paused", "Open orders stay in the book, and can be cancelled."];
    case "closed":
      if (market.pending) return ["Trading has closed", `${timing(market)}.`];
      return ["Trading has closed", "Holders are paid when the operator settles the market."];
    case "settled": {
      if (market.refunded) return ["Refunded", REFUND];
      const paid = `Each YES paid ${cash(market.yesValue)} and each NO paid ${cash(market.payout - market.yesValue)}.`;
      return [`Settled: ${result(market)}`, paid];
    }
  }
  if (me.suspended)
    return ["Your account is suspended", "You cannot trade until an operator restores it."];
  return (
    me.operator &&
    !me.userId && ["The operator's key has no account", "Sign in as a user to trade."]
  );
}
