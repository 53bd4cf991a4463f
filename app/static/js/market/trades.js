import { sidePrice } from "../data/markets.js";
import { priceText } from "../money.js";
import { h, live } from "../ui/dom.js";
import { card, empty, shown, sideBadge } from "../ui/parts.js";
import { count, day, second, shortDay } from "../words.js";

const TITLES = ["Trade", "Price", "Contracts", "Time"];

/** Each trade is told as its taker's, and as if it were in the side that the book is seen from. */
export function recentTrades(market, tape, viewpoint, signal) {
  function row({ id, price, quantity, isBuyerMaker, timestamp }) {
    const { side } = viewpoint;
    const when = day(timestamp) === day(Date.now()) ? second : shortDay;
    const cells = [
      [isBuyerMaker === (side === "no") ? "Bought " : "Sold ", sideBadge(side)],
      priceText(sidePrice(market, side, price), market),
      count(quantity),
      when(timestamp),
    ];
    return h(
      "tr",
      { "data-key": id },
      cells.map((cell) => h("td", cell)),
    );
  }
  function view(trades) {
    if (!trades.length) return empty("No trades yet.");
    const titles = TITLES.map((title) => h("th", { scope: "col" }, title));
    return h("table.tape", h("thead", h("tr", titles)), h("tbody", trades.map(row)));
  }
  return card(
    "Recent trades",
    live(h("div"), [tape, viewpoint], signal, () => shown(tape, view)),
  );
}
