// How a market is named and its state is told, wherever it shows.

import { marketsOf, termsOf } from "../data/events.js";
import { marketNamed } from "../data/markets.js";
import { cash } from "../money.js";
import { h } from "../ui/dom.js";
import { badge } from "../ui/parts.js";
import { lead } from "../ui/table.js";
import { capital, deadline } from "../words.js";

const TONES = { open: "yes", paused: "warn", scheduled: "info" };

export const REFUND = "Everyone's cash is as if they had never traded here, fees aside.";

export const marketAddress = (id, query) =>
  `#/markets/${id}${query ? `?${new URLSearchParams(query)}` : ""}`;

export const eventAddress = (id) => `#/events/${id}`;

export const questionAddress = ({ id, markets }) => (markets ? eventAddress : marketAddress)(id);

/** An outcome's own title, such as "Red", says little without its event's. */
export const fullTitle = ({ eventTitle, title }) =>
  eventTitle ? `${eventTitle} — ${title}` : title;

export const titleOf = (id) => (marketNamed(id) ? fullTitle(marketNamed(id)) : id);

export const marketLink = (id) => h("a.title", { href: marketAddress(id) }, titleOf(id));

export const marketColumn = lead("Market", (row) => marketLink(row.market));

export const statusBadge = (market) => badge(capital(market.status), TONES[market.status]);

export function result({ outcome, yesValue, refunded }) {
  if (refunded) return "refunded";
  return outcome === "void" ? "void" : (outcome?.toUpperCase() ?? `YES at ${cash(yesValue)}`);
}

/** A market's or an event's result. `of` picks one of a market's results: its present one if not given. */
export function resultOf(question, of = (market) => market) {
  if (!question.markets || of(termsOf(question)).refunded) return result(of(termsOf(question)));
  const paid = marketsOf(question).filter((market) => of(market).yesValue);
  if (paid.length === 1) return paid[0].title;
  return paid.map((market) => `${market.title} at ${cash(of(market).yesValue)}`).join(", ");
}

/** The next thing that will happen to a market or an event, or the last. */
export function timing(question) {
  const { status, pending, opensAt, closesAt } = termsOf(question);
  if (status === "settled") return `Result: ${resultOf(question)}`;
  if (pending) {
    const announced = resultOf(question, (market) => market.pending ?? {});
    return `Result: ${announced}, to be paid ${deadline(pending.payAt)}`;
  }
  if (status === "closed") return "Awaiting the result";
  if (status === "scheduled") return `Opens ${deadline(opensAt)}`;
  return closesAt ? `Closes ${deadline(closesAt)}` : "No closing date";
}
