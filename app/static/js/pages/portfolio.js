import { account, sellable } from "../data/account.js";
import { everyItem, ignoreRefusal } from "../data/api.js";
import { anyMarket, followMarket, marketNamed } from "../data/markets.js";
import { Source } from "../data/source.js";
import {
  heldSides,
  openOrdersCard,
  positionColumns,
  unrealized,
  worth,
} from "../market/holdings.js";
import { marketAddress, marketColumn, result } from "../market/labels.js";
import { cash, parse, sum } from "../money.js";
import { h, live } from "../ui/dom.js";
import { card, empty, figures, heading, signed } from "../ui/parts.js";
import { buttons, number, table, text } from "../ui/table.js";

const realized = (position) => parse(position.realizedPnl);
const fees = (position) => parse(position.feesPaid);
const keyOf = (position) => position.market;

const HELD = [marketColumn, ...positionColumns, buttons(sellLinks)];
const PAST = [
  marketColumn,
  text("Result", ({ market, settled }) =>
    settled ? marketNamed(market)?.status === "settled" && result(marketNamed(market)) : "Sold",
  ),
  number("Realized", (position) => signed(realized(position))),
  number("Fees", (position) => cash(fees(position))),
  number("Net", (position) => signed(realized(position) - fees(position))),
];

export function portfolioPage({ signal }) {
  // The account has only unsettled positions. The rest are read again whenever the stream restarts.
  const saved = new Source({ positions: null, snapshots: null });
  function loadSaved() {
    if (saved.snapshots === account.snapshots) return;
    saved.snapshots = account.snapshots;
    everyItem("/v1/positions").then(
      (positions) => saved.change({ positions, hasFailed: false }),
      (error) => ignoreRefusal(error) ?? saved.change({ hasFailed: true }),
    );
  }
  account.watch(loadSaved, signal);
  loadSaved();

  function positions() {
    const all = [
      ...new Map([
        ...(saved.positions ?? []).map((one) => [one.market, one]),
        ...account.positions,
      ]).values(),
    ];
    const { held = [], past = [] } = Object.groupBy(all, (one) =>
      heldSides(one).length ? "held" : "past",
    );
    // A market that settled while another page was open is still remembered as it was before.
    const watched = [...held, ...past.filter((one) => one.settled)];
    for (const market of watched.map((one) => marketNamed(one.market)))
      if (market) followMarket(market, signal);
    return { all, held, past };
  }
  const region = (view) =>
    live(h("div"), [account, saved, anyMarket], signal, () =>
      account.available === null ? empty("Loading…") : view(positions()),
    );
  const browse = () => ["You hold no contracts. ", h("a", { href: "#/" }, "Browse the markets")];
  const noPast = () =>
    saved.hasFailed
      ? "Past positions cannot be read just now."
      : "Positions that settle or are sold show here.";

  return [
    heading("Portfolio"),
    region((found) => totals(found, saved.positions !== null)),
    card(
      "Positions",
      region(({ held }) => table(HELD, held, { keyOf, whenEmpty: browse() })),
    ),
    openOrdersCard(null, signal),
    card(
      "Past positions",
      region(({ past }) => table(PAST, past, { keyOf, whenEmpty: noPast() })),
    ),
  ];
}

function totals({ all, held }, isComplete) {
  const [value, open, closed, paid] = [
    sum(held, worth),
    sum(held, unrealized),
    sum(all, realized),
    sum(all, fees),
  ];
  const parts = `${cash(closed)} realized, ${cash(open)} unrealized, ${cash(paid)} in fees`;
  return figures("tiles", [
    ["Total value", cash(account.available + account.locked + value), "Cash, orders and positions"],
    ["Available cash", cash(account.available), `${cash(account.locked)} more is in open orders`],
    ["Positions", cash(value), "At each market's chance"],
    isComplete
      ? ["Profit and loss", signed(open + closed - paid), parts]
      : ["Profit and loss", "–"],
  ]);
}

function sellLinks(position) {
  return heldSides(position)
    .filter(
      (side) => marketNamed(position.market)?.status === "open" && sellable(position.market, side),
    )
    .map((side) =>
      h(
        "a.button.small",
        { href: marketAddress(position.market, { action: "sell", side }) },
        "Sell",
      ),
    );
}
