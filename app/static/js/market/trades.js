import { sidePrice } from "../data/markets.js";
import { priceText } from "../money.js";
import { h, live } from "../ui/dom.js";
import { card, empty, sideBadge } from "../ui/parts.js";
import { count, day, second, shortDay } from "../words.js";

const SHOWN = 12;

/** Each trade is told as the side that its taker favoured, at that side's price. */
export function recentTrades(market, tape, signal) {
  function row({ id, price, quantity, isBuyerMaker, timestamp }) {
    const side = isBuyerMaker ? "no" : "yes";
    const when = day(timestamp) === day(Date.now()) ? second : shortDay;
    const cells = [
      sideBadge(side),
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
  function view() {
    if (!tape.trades.length) return empty(tape.isLoaded ? "No trades yet." : "Loading…");
    return h(
      "table.tape",
      h(
        "thead",
        h(
          "tr",
          ["Taker", "Price", "Contracts", "Time"].map((title) => h("th", { scope: "col" }, title)),
        ),
      ),
      h("tbody", tape.trades.slice(-SHOWN).reverse().map(row)),
    );
  }
  return card("Recent trades", live(h("div"), [tape], signal, view));
}
