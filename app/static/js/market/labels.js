// How a market is named and its state is told, wherever it shows.

import { marketNamed } from "../data/markets.js";
import { cash } from "../money.js";
import { h } from "../ui/dom.js";
import { badge } from "../ui/parts.js";
import { lead } from "../ui/table.js";
import { capital, day, moment } from "../words.js";

const TONES = { open: "yes", paused: "warn", scheduled: "info" };

export const REFUND = "Everyone's cash is as if they had never traded here, fees aside.";

export const marketAddress = (id, query) =>
  `#/markets/${id}${query ? `?${new URLSearchParams(query)}` : ""}`;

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

/** The next thing that will happen to it, or the last. */
export function timing(market) {
  if (market.status === "settled") return `Result: ${result(market)}`;
  if (market.pending)
    return `Result: ${result(market.pending)}, to be paid ${moment(market.pending.payAt)}`;
  if (market.status === "closed") return "Awaiting the result";
  if (market.status === "scheduled") return `Opens ${day(market.opensAt)}`;
  return market.closesAt ? `Closes ${day(market.closesAt)}` : "No closing date";
}
