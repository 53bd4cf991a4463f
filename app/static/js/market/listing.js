// A live list of markets with a search box and a filter, for traders and operators alike.

import { followMarket, remember } from "../data/markets.js";
import { h } from "../ui/dom.js";
import { choice, searchBox } from "../ui/fields.js";
import { paged } from "../ui/paged.js";

const FILTERS = {
  open: "Open",
  scheduled: "Upcoming",
  paused: "Paused",
  closed: "Closed",
  settled: "Settled",
  "": "All",
};

export function marketListing(status, view, signal) {
  function adopt(item) {
    const market = remember(item);
    followMarket(market, signal);
    return market;
  }
  const list = paged("/v1/markets", { query: { status }, adopt, view, signal });
  const filters = h(
    "div.filters",
    searchBox("Search markets", (q) => list.reload({ q })),
    choice("Status", "status", FILTERS, {
      value: status,
      look: "chips",
      onPick: (picked) => list.reload({ status: picked }),
    }),
  );
  return { ...list, filters };
}
