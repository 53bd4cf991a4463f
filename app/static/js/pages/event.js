import { questionPath, readEvent } from "../data/events.js";
import { me } from "../data/session.js";
import { convertCard } from "../event/convert.js";
import { outcomeList } from "../event/outcomes.js";
import { eventTicket } from "../event/ticket.js";
import { header, resultCard, rulesCard } from "../market/about.js";
import { chart } from "../market/chart.js";
import { editsCard } from "../market/edits.js";
import { openOrdersCard, positionsCard } from "../market/holdings.js";
import { sellingAll } from "../market/ticket.js";
import { commentsCard } from "../people/comments.js";
import { h } from "../ui/dom.js";

export async function eventPage({ id, signal }) {
  const read = await readEvent(id, signal);
  if (signal.aborted) return;
  const event = read.value;
  const { canvas, ranges, colourOf } = chart(event.markets, signal);
  const { node, fill } = eventTicket(event, signal);
  const bet = (market, side) => fill(market, { action: "buy", side });
  const sell = (market, side) => fill(market, sellingAll(market, side));

  return h(
    "div.market",
    header(read, signal),
    h(
      "section.card",
      { "aria-label": "Chances" },
      h("div.heading", h("h2", "Chances"), ranges),
      canvas,
      outcomeList(event, colourOf, bet, signal),
    ),
    h(
      "aside.stack",
      node,
      me.userId && [
        positionsCard(event.markets, sell, signal),
        convertCard(event, signal),
        openOrdersCard(event.markets, signal),
      ],
    ),
    h(
      "div.stack",
      resultCard(event, signal),
      rulesCard(event, signal),
      editsCard(event, signal),
      commentsCard(questionPath(event), signal),
    ),
  );
}
