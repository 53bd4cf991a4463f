import { account } from "../data/account.js";
import { followBook } from "../data/book.js";
import { eventPath, questionPath, readMarket } from "../data/events.js";
import { chance, mark } from "../data/markets.js";
import { me } from "../data/session.js";
import { Source } from "../data/source.js";
import { followTape } from "../data/tape.js";
import { header, resultCard, rulesCard } from "../market/about.js";
import { chart } from "../market/chart.js";
import { editsCard } from "../market/edits.js";
import { openOrdersCard, positionsCard } from "../market/holdings.js";
import { timing } from "../market/labels.js";
import { ladder } from "../market/ladder.js";
import { savedTicket } from "../market/saved-ticket.js";
import { sellingAll, ticket } from "../market/ticket.js";
import { recentTrades } from "../market/trades.js";
import { editable } from "../money.js";
import { commentsCard } from "../people/comments.js";
import { h, live } from "../ui/dom.js";

export async function marketPage({ id, query, signal }) {
  const saved = savedTicket({
    values: { side: query.side === "no" ? "no" : "yes" },
    asked: query,
  });
  const read = await readMarket(id, signal);
  const market = read.value;
  const [book, tape] = [followBook(market, signal), followTape(market, signal)];
  await book.first;
  if (signal.aborted) return;

  const { content, fill, edits } = ticket(book, saved, signal);
  const { canvas, ranges } = chart([market], signal);
  const viewpoint = viewpointOf(saved, edits, signal);
  const sell = (_, side) => fill(sellingAll(market, side));
  const takeLevel = ({ price, ...order }) =>
    fill({ ...order, type: "limit", price: editable(price) });
  if (me.userId)
    whenAccountIsKnown(signal, () => {
      if (saved.asked.action === "sell") sell(market, saved.values.side);
      else if (saved.asked.side) fill({});
      saved.asked = {};
    });

  return h(
    "div.market",
    header(read, signal),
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
      h("section.card.ticket", { "aria-label": "Ticket" }, content),
      me.userId && [positionsCard([market], sell, signal), openOrdersCard([market], signal)],
    ),
    h(
      "div.stack",
      resultCard(market, signal),
      rulesCard(market, signal),
      editsCard(market, signal),
      h(
        "div.halves",
        ladder(book, viewpoint, takeLevel, signal),
        recentTrades(market, tape, viewpoint, signal),
      ),
      commentsCard(market.event ? eventPath(market.event) : questionPath(market), signal),
    ),
  );
}

/** The book turns to the side that is picked in the ticket, but never the other way round. */
function viewpointOf(saved, edits, signal) {
  let { side } = saved.values;
  const viewpoint = new Source({ side });
  edits.watch(() => {
    if (saved.values.side !== side) viewpoint.change({ side: (side = saved.values.side) });
  }, signal);
  return viewpoint;
}

/** It runs once, and not before the page is on screen. */
function whenAccountIsKnown(signal, work) {
  const attempt = () =>
    account.available === null
      ? account.addEventListener("change", attempt, { once: true, signal })
      : requestAnimationFrame(work);
  attempt();
}

function headline(market) {
  if (market.status === "settled") return h("b.result", timing(market));
  if (mark(market) === null) return h("b.result", "No price yet");
  return [h("b.chance", chance(market)), h("span.muted", " chance")];
}
