import { bestPrice, chance, mark, percentOf } from "../data/markets.js";
import { me } from "../data/session.js";
import { marketAddress, marketLink, statusBadge, timing } from "../market/labels.js";
import { marketListing } from "../market/listing.js";
import { priceText } from "../money.js";
import { h } from "../ui/dom.js";
import { empty, heading } from "../ui/parts.js";
import { count } from "../words.js";

export function marketsPage({ signal }) {
  const view = (markets, query) =>
    markets.length ? h("ul.market-cards", markets.map(marketCard)) : nothing(query);
  const { filters, node } = marketListing("open", view, signal);
  return [heading("Markets"), filters, node];
}

function nothing({ q, status }) {
  if (q) return empty(`No ${status ? `${status} ` : ""}market matches “${q}”.`);
  const create = me.operator && h("a", { href: "#/operator/markets" }, "Create one");
  return empty(`There are no ${status ? `${status} ` : ""}markets just now. `, create);
}

function marketCard(market) {
  const buy = (side) =>
    h(
      `a.button.tint.${side}`,
      { href: marketAddress(market.id, { side }) },
      `${side.toUpperCase()} `,
      h("b", priceText(bestPrice(market, { side, action: "buy" }), market)),
    );
  const isPriced = mark(market) !== null && market.status !== "settled";
  return h(
    "li.card",
    { "data-key": market.id },
    h(
      "div.heading",
      h("h2", marketLink(market.id)),
      isPriced && h("p.odds", h("b", chance(market)), " chance"),
    ),
    h("div.meter", { style: isPriced && `--share: ${percentOf(market, mark(market))}%` }),
    market.status === "open" ? h("div.pair", buy("yes"), buy("no")) : h("p", statusBadge(market)),
    h("p.meta", h("span", `${count(market.volume)} traded`), h("span", timing(market))),
  );
}
