import { request } from "../data/api.js";
import { chance, marketPath, remember } from "../data/markets.js";
import { marketLink, statusBadge, timing } from "../market/labels.js";
import { marketListing } from "../market/listing.js";
import { ask, dangerButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { buttons, lead, number, table, text } from "../ui/table.js";
import { count } from "../words.js";
import { operatorHeading } from "./frame.js";
import { createMarket, editMarket, reopenMarket } from "./market-forms.js";
import { settleMarket } from "./settle.js";

const step = (name) => async (market) =>
  remember(await request("POST", marketPath(market.id, `/${name}`)));

const closeMarket = (market) =>
  ask(
    "Close this market?",
    [
      h("p", h("b", market.title)),
      h(
        "p.muted",
        "Trading stops and every open order is cancelled. You can reopen it until it is settled.",
      ),
    ],
    dangerButton("Close market"),
    () => step("close")(market),
  );

const STEPS = {
  scheduled: { Close: closeMarket, Edit: editMarket },
  open: { Pause: step("pause"), Close: closeMarket, Edit: editMarket },
  paused: { Resume: step("resume"), Close: closeMarket, Edit: editMarket },
  closed: { Reopen: reopenMarket, Settle: settleMarket, Edit: editMarket },
  settled: {},
};

const COLUMNS = [
  lead("Market", (market) => [
    marketLink(market.id),
    h("p.hint", `${market.id} · ${timing(market)}`),
    market.event && h("p.hint", `Part of event ${market.event}: run it with “oddsmith events”.`),
  ]),
  text("Status", statusBadge),
  number("Chance", (market) => chance(market)),
  number("Traded", (market) => count(market.volume)),
  buttons((market) =>
    Object.entries(STEPS[market.status])
      .filter(([label]) => !market.event || label === "Edit") // An event is run as one.
      .map(([label, run]) => actionButton(label, () => run(market))),
  ),
];

export function operatorMarketsPage({ signal }) {
  const view = (markets, { q, status }) =>
    table(COLUMNS, markets, {
      keyOf: (market) => market.id,
      whenEmpty: q || status ? "No market matches." : "No markets yet. Create the first one.",
    });
  const { filters, node, reload } = marketListing("", view, signal);
  return [
    operatorHeading(
      "markets",
      "Run markets",
      actionButton("New market", () => createMarket(reload), { look: "primary" }),
    ),
    filters,
    h("section.card", node),
  ];
}
