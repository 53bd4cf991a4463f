// The order book as it is shown: offers to sell above, offers to buy below, for YES or for NO.

import { account } from "../data/account.js";
import { levelsFor } from "../data/book.js";
import { sidePrice } from "../data/markets.js";
import { Source } from "../data/source.js";
import { cash, priceText } from "../money.js";
import { h, live } from "../ui/dom.js";
import { choice } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge } from "../ui/parts.js";
import { count } from "../words.js";

const FIRST_LEVELS = 5;
const MOST_LEVELS = 200;

/** `viewpoint.side` is shared with the trades. `onPick` gets the order that would take a level. */
export function ladder(book, viewpoint, onPick, signal) {
  const { market } = book;
  const shown = new Source({ levels: FIRST_LEVELS });

  function half(action, levels, deepest) {
    const side = viewpoint.side.toUpperCase();
    const rows = levels.map(({ price, size, own, depth, worth }) => {
      const label = `${action === "buy" ? "Ask" : "Bid"}: ${count(size)} ${side} at ${priceText(price, market)}`;
      const style = `--depth: ${(100n * depth) / deepest}%`;
      return h(
        "button.level",
        {
          "data-key": price,
          "aria-label": label,
          "aria-description": own > 0n && `${count(own)} yours`,
          style,
          onclick: () => onPick({ side: viewpoint.side, action, price }),
        },
        h(
          "span",
          h("b", priceText(price, market)),
          own > 0n && badge(`${count(own)} yours`, "info"),
        ),
        h("span", count(size)),
        h("span", cash(worth)),
      );
    });
    if (!rows.length)
      rows.push(
        h(
          "p.hint",
          book.isLoaded
            ? `No offers to ${action === "buy" ? "sell" : "buy"} ${side}`
            : book.isStale
              ? "Not known just now"
              : "Loading…",
        ),
      );
    return action === "buy" ? h("div.asks", rows.reverse()) : h("div.bids", rows);
  }

  function view() {
    const sides = ["buy", "sell"].map((action) =>
      levelsFor(book, { side: viewpoint.side, action }),
    );
    const [asks, bids] = sides.map((levels) => cumulative(levels.slice(0, shown.levels)));
    const deepest = [asks, bids]
      .map((levels) => levels.at(-1)?.depth ?? 1n)
      .reduce((a, b) => (a > b ? a : b));
    const isFolded = shown.levels === FIRST_LEVELS;
    const toggle = () => shown.change({ levels: isFolded ? MOST_LEVELS : FIRST_LEVELS });
    return h(
      book.isStale ? "div.stale" : "div",
      titles("Sellers ask", "Contracts", "Total"),
      half("buy", asks, deepest),
      h(
        "p.spread",
        h("span", `Last ${priceText(sidePrice(market, viewpoint.side, market.lastPrice), market)}`),
        h(
          "span",
          `Spread ${priceText(asks.length && bids.length ? asks[0].price - bids[0].price : null, market)}`,
        ),
      ),
      titles("Buyers bid"),
      half("sell", bids, deepest),
      sides.some((levels) => levels.length > FIRST_LEVELS) &&
        actionButton(isFolded ? "More prices" : "Fewer prices", toggle, { look: "link" }),
    );
  }

  const sides = choice(
    "Book seen from",
    "bookSide",
    { yes: "YES", no: "NO" },
    {
      value: viewpoint.side,
      onPick: (side) => viewpoint.change({ side }),
    },
  );
  viewpoint.watch(() => (sides.querySelector(`[value=${viewpoint.side}]`).checked = true), signal);
  const freshness = live(h("span"), [book], signal, () => book.isStale && badge("Stale", "warn"));
  return h(
    "section.card.book",
    { "aria-label": "Order book" },
    h("div.heading", h("h2", "Order book ", freshness), sides),
    live(h("div"), [book, market, account, viewpoint, shown], signal, view),
  );
}

// Each level has a spoken label of its own.
const titles = (...words) =>
  h(
    "div.level.titles",
    { "aria-hidden": "true" },
    words.map((word) => h("span", word)),
  );

function cumulative(levels) {
  let [depth, worth] = [0n, 0n];
  return levels.map((level) => ({
    ...level,
    depth: (depth += level.size),
    worth: (worth += level.size * level.price),
  }));
}
