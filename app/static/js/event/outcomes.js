// An event's outcomes, each with its chance and the buttons that bet on it.

import { chance } from "../data/markets.js";
import { meter } from "../market/cards.js";
import { marketAddress } from "../market/labels.js";
import { h, live } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { badge } from "../ui/parts.js";

/** They stay in the event's own order, so that no button moves from under the pointer. */
export function outcomeList({ markets }, colourOf, onBet, signal) {
  function row(market) {
    const bet = (side) =>
      actionButton(side.toUpperCase(), () => onBet(market, side), {
        look: `small.tint.${side}`,
        label: `Bet ${side.toUpperCase()} on ${market.title}`,
      });
    return h(
      `li.${colourOf(market)}`,
      { "data-key": market.id },
      h(
        "div",
        h("p.keyed", h("a.title", { href: marketAddress(market.id) }, market.title)),
        meter(market),
      ),
      market.outcome === "yes" && badge("Won", "yes"),
      h("b", chance(market)),
      market.status === "open" && h("div.actions", bet("yes"), bet("no")),
    );
  }
  return live(h("ul.outcomes", { "aria-label": "Outcomes" }), markets, signal, () =>
    markets.map(row),
  );
}
