// The form that places an order.

import { account, refreshAccount, sellable } from "../data/account.js";
import { ignoreRefusal, Refusal } from "../data/api.js";
import { anyMarket } from "../data/markets.js";
import { isUnanswered, placeOrder, resolveDoubts, unanswered } from "../data/orders.js";
import { me } from "../data/session.js";
import { Source } from "../data/source.js";
import { signInAddress } from "../pages/sign-in.js";
import { ask } from "../ui/dialog.js";
import { h, live } from "../ui/dom.js";
import { ending } from "../words.js";
import { draft, intentOf, isByAmount, requestFor } from "./draft.js";
import { obstacle, whyShut } from "./obstacles.js";
import { quotesSeen } from "./seen.js";
import { cautions, costs, deal, doubt, inShort, receipt, remarks, verdict } from "./summary.js";
import { ticketForm } from "./ticket-fields.js";

/** `saved` is as for `ticketForm`. `fill` sets some of the fields, and takes the keyboard to them. */
export function ticket(book, saved, signal) {
  const { market } = book;
  const [summary, seen, sends] = [h("div.stack"), quotesSeen(), new Source()];
  const { element, values, set, edits } = ticketForm(book, saved, summary, submit, signal);
  let isStillTrue = null; // Of what the form last said, if that can change.

  function drafted() {
    try {
      return draft(book, values());
    } catch (error) {
      return ignoreRefusal(error);
    }
  }

  async function submit(asked) {
    if (!me.userId) return void (location.hash = signInAddress());
    isStillTrue = null;
    if (account.available === null) await refreshAccount();
    const order = draft(book, asked);
    if (isUnanswered(market.id, intentOf(order)))
      throw new Refusal({ message: "Wait until it is known whether that order went through" });
    if (account.available === null) throw account.error ?? new Refusal({ code: "UNAVAILABLE" });
    const message = obstacle(market, order);
    if (message) {
      isStillTrue = () => drafted() && obstacle(market, drafted()) === message;
      throw new Refusal({ message });
    }
    const better = seen.betterThan(order);
    return better ? askAgain(market, better, order, send) : send(order);
  }

  async function send(order) {
    const sent = requestFor(market, order);
    const placed = await placeOrder(sent, intentOf(order));
    refreshAccount();
    sends.change();
    if (!placed && element.isLeft())
      return element.say(`${doubt(sent)} Your history will show it if so.`, "warn");
    if (!placed) return requestAnimationFrame(() => summary.scrollIntoView({ block: "nearest" }));
    // The book moved first. The ticket stays filled in, to be sent again at the new price.
    if (placed.status === "cancelled" && !placed.executedQty)
      throw new Refusal({ message: `Nothing traded: ${ending(placed.reason)}` });
    empty(intentOf(order));
    element.say(receipt(order, placed));
    isStillTrue = placed.remainingQty ? staysAsPlaced(placed) : null;
  }

  /** The person may have typed another order meanwhile, which is left alone. */
  function empty(intent) {
    if (drafted() && intentOf(drafted()) === intent) set({ amount: "", quantity: "" });
  }
  function onKnown(intent, order) {
    const hasRun = order?.filled || order?.status === "open";
    if (hasRun) empty(intent);
    isStillTrue = null;
    element.say(verdict(order), hasRun ? "good" : "warn");
    sends.change();
  }
  if (me.userId) resolveDoubts(market.id, onKnown, signal);

  edits.watch(() => seen.show(drafted()), signal);
  live(summary, [edits, anyMarket, book, account, sends], signal, () => {
    if (isStillTrue && !isStillTrue()) element.say((isStillTrue = null));
    const order = drafted();
    seen.show(order);
    return [
      (values().type === "simple" ? inShort : costs)(values(), order),
      order && remarks(market, order),
      book.isStale && h("p.note.warn", "These prices may be out of date."),
      unanswered(market.id).map((sent) =>
        h("p.note.warn", { role: "status" }, `${doubt(sent)} Finding out…`),
      ),
    ];
  });

  const notice = live(h("div.shut"), [market], signal, () => {
    const words = whyShut(market);
    if (element.hidden && !words) element.say();
    element.hidden = Boolean(words);
    return words && [h("h2", words[0]), h("p.muted", words[1])];
  });

  function fill(fields) {
    set(fields);
    element.scrollIntoView({ block: "nearest" });
    element.elements[isByAmount(values()) ? "amount" : "quantity"].focus({ preventScroll: true });
  }
  return { content: [notice, element], fill, edits };
}

/** The reply can come before the stream has told of the order. */
function staysAsPlaced({ orderId, remainingQty }) {
  let wasSeen = account.orders.has(orderId);
  return () => {
    const order = account.orders.get(orderId);
    wasSeen ||= Boolean(order);
    return !wasSeen || order?.quantity - order?.filled === remainingQty;
  };
}

/** The order stays as the dialog shows it, and is bounded by that whatever the book does next. */
function askAgain(market, before, order, send) {
  const content = [
    // The focus starts here, so that a second press of Enter does not agree unread.
    h("p", { tabindex: -1, autofocus: true }, "It changed just before you pressed the button."),
    h("p.muted", "Before: ", before.taken ? deal(before) : "no offers"),
    h("p.deal", "Now: ", deal(order)),
    cautions(market, order),
  ];
  ask("The price has moved", content, "Accept the new price", () => send(order));
}

/** The fields that sell all that is held of a side. */
export const sellingAll = (market, side) => ({
  action: "sell",
  type: "simple",
  side,
  quantity: sellable(market.id, side) || "",
});
