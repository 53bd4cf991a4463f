// A live list with a search box and a filter.

import { remember, streamMarket } from "../data/markets.js";
import { Source } from "../data/source.js";
import { follow } from "../data/stream.js";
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

/** As `paged`. `adopt` also gets a function that keeps a market live. `news` changes with the list. */
export function listing(path, { query, adopt, view, signal }) {
  const news = new Source();
  const onNews = () => news.change();
  const stream = (market) => market.status !== "settled" && streamMarket(market, signal, onNews);
  follow("markets", onNews, signal);
  const adoptLive = (item, askedAt) => adopt(item, askedAt, stream);
  const list = paged(path, { query, adopt: adoptLive, view, signal, on: [news] });
  const filters = h(
    "div.filters",
    searchBox("Search markets", (q) => list.reload({ q }), list.query.q),
    choice("Status", "status", FILTERS, {
      value: list.query.status,
      look: "chips",
      onPick: (status) => list.reload({ status }),
    }),
  );
  return { ...list, filters, news };
}

export function adoptMarket(item, askedAt, stream) {
  const market = remember(item, askedAt);
  stream(market);
  return market;
}
