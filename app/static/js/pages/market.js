import { account, sellable } from "../data/account.js";
import { followBook } from "../data/book.js";
import { chance, followMarket, loadMarket, mark } from "../data/markets.js";
import { me } from "../data/session.js";
import { Source } from "../data/source.js";
import { followTape } from "../data/tape.js";
import { chart } from "../market/chart.js";
import { heldSides, openOrdersCard, positionColumns } from "../market/holdings.js";
import { fullTitle, statusBadge, timing } from "../market/labels.js";
import { ladder } from "../market/ladder.js";
import { ticket } from "../market/ticket.js";
import { recentTrades } from "../market/trades.js";
import { cash, plain, RATE_PLACES } from "../money.js";
import { h, live } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { figures } from "../ui/parts.js";
import { buttons, table } from "../ui/table.js";
import { count, moment } from "../words.js";

export async function marketPage({ id, query, signal }) {
  const market = await loadMarket(id);
  followMarket(market, signal);
  const [book, tape] = [followBook(market, signal), followTape(market, signal)];
  const viewpoint = new Source({ side: query.side === "no" ? "no" : "yes" });
  const { node: ticketCard, fill } = ticket(book, viewpoint, signal);
  const { canvas, ranges } = chart(market, tape, signal);

  const exit = (side) =>
    fill({ action: "sell", type: "market", side, quantity: sellable(market.id, side) || "" });
  const takeLevel = ({ action, price }) => fill({ action, type: "limit", price: plain(price) });
  if (query.action === "sell") requestAnimationFrame(() => exit(viewpoint.side));

  return h(
    "div.market",
    live(h("header"), [market], signal, () => [
      h("h1", fullTitle(market)),
      h(
        "p.meta",
        statusBadge(market),
        h("span", timing(market)),
        h("span", `${count(market.volume)} traded`),
      ),
    ]),
    h(
      "section.card",
      { "aria-label": "Price" },
      h(
        "div.heading",
        live(h("p"), [market], signal, () => headline(market)),
        ranges,
      ),
      canvas,
    ),
    h(
      "aside.stack",
      ticketCard,
      me.userId && [positionCard(market, exit, signal), openOrdersCard(market.id, signal)],
    ),
    h("div.halves", ladder(book, viewpoint, takeLevel, signal), recentTrades(market, tape, signal)),
    live(h("section.card.stack", { "aria-label": "Rules" }), [market], signal, () => rules(market)),
  );
}

function headline(market) {
  if (market.status === "settled") return h("b.result", timing(market));
  if (mark(market) === null) return h("b.result", "No price yet");
  return [h("b.chance", chance(market)), h("span.muted", " chance")];
}

function positionCard(market, exit, signal) {
  const sellButtons = (position) =>
    heldSides(position)
      .filter((side) => market.status === "open" && sellable(market.id, side))
      .map((side) =>
        actionButton("Sell", () => exit(side), { label: `Sell your ${side.toUpperCase()}` }),
      );
  const card = h("section.card", { "aria-label": "Your position" });
  return live(card, [account, market], signal, () => {
    const position = account.positions.get(market.id);
    card.hidden = !position || !heldSides(position).length;
    return (
      !card.hidden && [
        h("h2", "Your position"),
        table([...positionColumns, buttons(sellButtons)], [position], {}),
      ]
    );
  });
}

function rules(market) {
  const rate = Number(market.feeRate) / 10 ** RATE_PLACES;
  return [
    h("h2", "Rules"),
    market.description && h("p.prose", market.description),
    market.resolutionSource && h("p.prose", h("b", "Decided by: "), market.resolutionSource),
    market.note && h("p.prose", h("b", "On the result: "), market.note),
    figures("facts", [
      ["A winning contract pays", cash(market.payout)],
      ["Price step", cash(market.tick)],
      ["Taker's fee", rate ? `${rate} × price × (1 − chance)` : "None"],
      ["Open interest", count(market.openInterest)],
      market.opensAt && ["Opens", moment(market.opensAt)],
      market.closesAt && ["Closes", moment(market.closesAt)],
      market.settledAt && ["Settled", moment(market.settledAt)],
    ]),
  ];
}
