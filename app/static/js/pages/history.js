import { account } from "../data/account.js";
import { everyItem, get } from "../data/api.js";
import { anyMarket, loadMarkets } from "../data/markets.js";
import { reading } from "../data/reading.js";
import { titleOf } from "../market/labels.js";
import { liveSelect, periodFields } from "../people/filters.js";
import { FILLS, ORDERS, STATEMENT } from "../people/records.js";
import { downloadCsv } from "../ui/copy.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { paged } from "../ui/paged.js";
import { heading, tabs } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { capital } from "../words.js";

export { STATEMENT };

const LISTS = { orders: ORDERS, fills: FILLS, statement: STATEMENT };

export function historyPage({ id = "orders", signal }) {
  const { path, columns, keyOf, whenEmpty, csv } = LISTS[id];
  function view(rows, query) {
    const isNarrowed = Object.values(query).some(Boolean);
    const words = isNarrowed ? "Nothing matches these filters." : whenEmpty;
    return table(columns, rows, { keyOf, whenEmpty: words });
  }
  const list = paged(path, { view, signal, on: [account], everyMs: 30_000 });

  async function download() {
    const rows = await everyItem(path, { ...list.query });
    await loadMarkets(rows.map((row) => row.market).filter(Boolean)); // For their titles.
    downloadCsv(`${id}.csv`, csv, rows);
  }
  const links = Object.keys(LISTS).map((name) => [`#/history/${name}`, capital(name)]);
  return [
    heading("History", actionButton("Download CSV", download)),
    tabs("History", links, `#/history/${id}`),
    h(
      "div.narrowing",
      // A statement is of the whole account: its balances make no sense for one market.
      id !== "statement" && marketSelect(list, signal),
      periodFields(["From", "To"], list.query, list.reload),
    ),
    h("section.card", list.node),
    id === "statement" && h("p.hint", "A balance includes the cash that open orders hold."),
  ];
}

/** Offers the markets of the latest orders, and then all others in which the user has traded. */
function marketSelect({ query, reload, list }, signal) {
  async function load() {
    const [orders, positions] = await Promise.all([
      get("/v1/orders", { limit: 1000 }),
      everyItem("/v1/positions"),
    ]);
    return [...orders.items, ...positions];
  }
  const earlier = reading(load, { signal, everyMs: 300_000 });
  function options() {
    const rows = [...(earlier.value ?? []), ...(list.value?.items ?? [])];
    const ids = new Set(rows.map((row) => row.market));
    return [["", "All markets"], ...[...ids].map((id) => [id, titleOf(id)])];
  }
  return liveSelect("Market", options, {
    value: query.market,
    onPick: (market) => reload({ market }),
    sources: [earlier, list, anyMarket],
    signal,
  });
}
