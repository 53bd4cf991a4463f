// One ticket for all of an event's outcomes.

import { followBook } from "../data/book.js";
import { likeliestFirst } from "../data/events.js";
import { savedTicket } from "../market/saved-ticket.js";
import { ticket } from "../market/ticket.js";
import { h } from "../ui/dom.js";
import { select } from "../ui/fields.js";

/** `fill` picks an outcome, and sets some of the ticket's fields. */
export function eventTicket({ markets }, signal) {
  const saved = savedTicket({ values: {}, outcome: likeliestFirst(markets)[0].id });
  const titles = markets.map(({ id, title }) => [id, title]);
  const onchange = ({ target }) => turnTo(target.value);
  const outcome = select("Outcome", "outcome", titles, { value: saved.outcome, onchange });
  const [picker, holder] = [outcome.querySelector("select"), h("div")];
  let current, turn;

  function show() {
    turn?.abort();
    turn = new AbortController();
    const untilTurned = AbortSignal.any([signal, turn.signal]);
    const market = markets.find(({ id }) => id === saved.outcome);
    current = ticket(followBook(market, untilTurned), saved, untilTurned);
    holder.replaceChildren(...current.content);
  }
  // An amount means the same for another outcome, but a price does not.
  function turnTo(id) {
    if (id === saved.outcome) return;
    Object.assign(saved, { outcome: (picker.value = id), isPriceChosen: false });
    show();
  }
  function fill(market, fields) {
    turnTo(market.id);
    current.fill(fields);
  }
  markets.forEach((market, index) =>
    market.watch(() => {
      if (picker.options[index].text !== market.title) picker.options[index].text = market.title;
    }, signal),
  );
  show();
  return {
    node: h("section.card.ticket.stack", { "aria-label": "Ticket" }, outcome, holder),
    fill,
  };
}
