// The ticket's fields: which of them show, and what they hold.

import { account, sellable } from "../data/account.js";
import { anyMarket, bestPrice, mark, sidePrice } from "../data/markets.js";
import { me } from "../data/session.js";
import { Source } from "../data/source.js";
import { cash, editable, priceText } from "../money.js";
import { h, live } from "../ui/dom.js";
import { checkbox, choice, decimalField, field, timeField, valuesOf } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { capital, count } from "../words.js";
import { isByAmount, largest } from "./draft.js";
import { roomIn } from "./exposure.js";

const QUICK_PAYOUTS = [1n, 5n, 10n];
const TYPES = { simple: "Simple", market: "At market", limit: "Limit" };

/** `saved.values` is where the fields start, and is kept up to date. `edits` changes with them. */
export function ticketForm(book, saved, summary, send, signal) {
  const { market } = book;
  const edits = new Source();
  const [yesPrice, noPrice, means] = [h("b"), h("b"), h("p.hint")];
  const amount = decimalField("Amount", "amount", { placeholder: "0" });
  const price = decimalField("Limit price", "price");
  const quantity = field("Contracts", "quantity", { inputmode: "numeric", placeholder: "0" });
  const options = h(
    "details",
    { open: Boolean(saved.values.expiresAt || saved.values.postOnly) },
    h("summary", "More options"),
    timeField("Expires", "expiresAt"),
    checkbox("Post only: wait, and never trade at once", "postOnly"),
  );
  const quick = QUICK_PAYOUTS.map((payouts) => editable(payouts * market.payout, 0)).map((text) =>
    actionButton(text, () => set({ amount: text }), { look: "link", label: `Bet ${text}` }),
  );
  const most = actionButton("Max", () => set(largest(book, values())), { look: "link" });
  const submit = h("button.button.primary.wide");
  const element = form(
    [
      h(
        "div.heading",
        choice("Action", "action", { buy: "Buy", sell: "Sell" }),
        choice("Order type", "type", TYPES),
      ),
      choice("Side", "side", { yes: ["YES ", yesPrice], no: ["NO ", noPrice] }, { look: "sides" }),
      h("div.pair", amount, price, quantity),
      me.userId && h("div.means", means, h("div.actions", quick, most)),
      options,
      summary,
    ],
    submit,
    send,
  );
  const values = () => valuesOf(element);

  function write(fields) {
    for (const [name, value] of Object.entries(fields)) {
      const input = element.elements[name];
      if (input.type === "checkbox") input.checked = Boolean(value);
      else input.value = value;
    }
  }
  function set(fields) {
    write(fields);
    if ("price" in fields) saved.isPriceChosen = true;
    element.dispatchEvent(new Event("input"));
  }

  // A price that the person chose is theirs. Until then, one is suggested for the side and action.
  function suggestPrice() {
    const likely = bestPrice(market, values()) ?? sidePrice(market, values().side, mark(market));
    write({ price: likely && likely % market.tick === 0n ? editable(likely) : "" });
  }
  function onEdit(target) {
    if (target.name === "price") saved.isPriceChosen = true;
    if (!saved.isPriceChosen && (target.type === "radio" || target === element)) suggestPrice();
    const { side, action, type } = (saved.values = values());
    quantity.hidden = isByAmount(saved.values);
    for (const each of [amount, ...quick]) each.hidden = !quantity.hidden;
    price.hidden = options.hidden = type !== "limit";
    yesPrice.hidden = noPrice.hidden = type === "simple";
    most.textContent = action === "buy" ? "Max" : "All";
    submit.dataset.side = side;
    submit.textContent = me.userId
      ? `${capital(action)} ${side.toUpperCase()}`
      : "Sign in to trade";
    edits.change();
  }
  element.addEventListener("input", ({ target }) => onEdit(target));
  write(saved.values);
  onEdit(element);

  const sources = [edits, anyMarket, account];
  const best = (side) => () => priceText(bestPrice(market, { ...values(), side }), market);
  live(yesPrice, sources, signal, best("yes"));
  live(noPrice, sources, signal, best("no"));
  live(means, sources, signal, () => meansText(market, values()));
  return { element, values, set, edits };
}

function meansText(market, { side, action }) {
  if (account.available === null) return "Your cash is not known yet";
  if (action === "sell") return `${count(sellable(market.id, side))} ${side.toUpperCase()} to sell`;
  const room = roomIn(market);
  return [
    `${cash(account.available)} available`,
    room !== null && h("span.room", `${cash(room)} left of your limit`),
  ];
}
