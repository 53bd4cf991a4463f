// A market or an event, as a card in the list.

import { likeliestFirst, termsOf } from "../data/events.js";
import { chance, mark, percentOf } from "../data/markets.js";
import { h } from "../ui/dom.js";
import { count } from "../words.js";
import { volumeOf } from "./about.js";
import { marketAddress, questionAddress, statusBadge, timing } from "./labels.js";

const OUTCOMES_SHOWN = 3;

export const leadersOf = (event) => likeliestFirst(event.markets).slice(0, OUTCOMES_SHOWN);

export const meter = (market) =>
  h("div.meter", {
    style: mark(market) !== null && `--share: ${percentOf(market, mark(market))}%`,
  });

export function questionCard(question) {
  const terms = termsOf(question);
  const href = questionAddress(question);
  const isPriced = !question.markets && mark(terms) !== null && terms.status !== "settled";
  return h(
    "li.card",
    { "data-key": href },
    h(
      "div.heading",
      h("h2", h("a.title", { href }, question.title)),
      isPriced && h("p.odds", h("b", chance(terms)), " chance"),
    ),
    question.markets ? outcomes(question, href) : [meter(question), bets(question)],
    h(
      "p.meta",
      terms.status !== "open" && statusBadge(terms),
      h("span", `${count(volumeOf(question))} traded`),
      h("span", timing(question)),
    ),
  );
}

function bets({ id, status }) {
  const bet = (side) =>
    h(`a.button.tint.${side}`, { href: marketAddress(id, { side }) }, `Bet ${side.toUpperCase()}`);
  return status === "open" && h("div.pair", bet("yes"), bet("no"));
}

function outcomes(event, href) {
  const more = event.markets.length - OUTCOMES_SHOWN;
  const row = (market) =>
    h("div.leader", h("span", market.title), h("b", chance(market)), meter(market));
  return h(
    "a.leaders",
    { href },
    leadersOf(event).map(row),
    more > 0 && h("span.hint", `and ${more} more`),
  );
}
