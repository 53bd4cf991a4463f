// Positions that have settled or been sold.

import { account } from "../data/account.js";
import { everyItem } from "../data/api.js";
import { anyMarket, marketNamed } from "../data/markets.js";
import { reading } from "../data/reading.js";
import { marketColumn, result } from "../market/labels.js";
import { cash, parse, sum } from "../money.js";
import { h, live } from "../ui/dom.js";
import { actionButton } from "../ui/form.js";
import { card, empty, shown, sideBadge, signed } from "../ui/parts.js";
import { kept } from "../ui/place.js";
import { number, table, text } from "../ui/table.js";
import { day } from "../words.js";
import { allPositions } from "./positions.js";

const ROWS_AT_A_TIME = 20;
const MEANING =
  "Cost is all that you paid for contracts. Payout is all that came back, from selling or from the result. Neither is known where contracts were converted, or redeemed as a set.";

const settledAt = (position) => marketNamed(position.market)?.settledAt;
const order = (position) => (position.settled ? (settledAt(position) ?? "") : "9999");
// A settled market has no more trades. Any other position is a new object after each trade.
const versionOf = (position) => (position.settled ? position.market : position);

/** An ended position does not say what was bought, but its fills do. */
async function purchasesIn(market) {
  const fills = await everyItem("/v1/fills", { market });
  const valueOf = (action) =>
    sum(
      fills.filter((fill) => fill.action === action),
      (fill) => parse(fill.price) * BigInt(fill.qty),
    );
  const netOf = (side) =>
    sum(
      fills.filter((fill) => fill.side === side),
      ({ action, qty }) => BigInt(action === "buy" ? qty : -qty),
    );
  return {
    sides: ["yes", "no"].filter((side) => fills.some((fill) => fill.side === side)),
    traded: { paid: valueOf("buy"), sold: valueOf("sell"), yes: netOf("yes"), no: netOf("no") },
    tradedAt: fills[0]?.timestamp,
  };
}

/** In an event, contracts also come and go by converting and as sets, and those leave no fills. */
const wasConverted = ({ settled, traded }) => !settled && traded && traded.yes !== traded.no;

/** Null unless the fills account for the whole of the profit. */
function costOf(row) {
  const market = marketNamed(row.market);
  if (!market || !row.traded?.paid || wasConverted(row)) return null;
  const { paid, sold, yes, no } = row.traded;
  const back = sold + no * market.payout + (yes - no) * (market.yesValue ?? 0n);
  return !market.event || market.refunded || back - paid === parse(row.realizedPnl) ? paid : null;
}

function resultOf(row) {
  const market = marketNamed(row.market);
  if (row.settled) return market?.status === "settled" ? result(market) : "–";
  return !row.traded ? "–" : wasConverted(row) ? "Converted" : "Sold";
}

const COLUMNS = [
  marketColumn,
  text("Side", ({ sides }) => (sides?.length ? sides.map((side) => [sideBadge(side), " "]) : "–")),
  text("Result", resultOf),
  number("Cost", (row) => cash(costOf(row))),
  number("Payout", (row) => cash(costOf(row) && costOf(row) + parse(row.realizedPnl))),
  number("Fees", (row) => cash(row.feesPaid)),
  number("Profit", (row) => signed(parse(row.realizedPnl) - parse(row.feesPaid))),
  number("Ended", (row) => {
    const time = row.settled ? settledAt(row) : !wasConverted(row) && row.tradedAt;
    return time ? day(time) : "–";
  }),
];

export function pastCard(saved, signal) {
  const [state, known] = [kept("past positions", { rows: ROWS_AT_A_TIME }), new Map()];
  const latestFirst = () =>
    allPositions(saved).past.sort((one, other) => order(other).localeCompare(order(one)));

  async function load() {
    const wanted = latestFirst().slice(0, state.rows);
    for (const position of wanted.filter((one) => !known.has(versionOf(one))))
      known.set(versionOf(position), await purchasesIn(position.market));
    return known;
  }
  const purchases = reading(load, { signal, on: [account, saved, anyMarket] });
  function showMore() {
    state.rows += ROWS_AT_A_TIME;
    return purchases.reload();
  }
  function view() {
    const past = latestFirst();
    if (!past.length && !allPositions(saved).isComplete)
      return empty(saved.error || account.error ? "Not known just now." : "Loading…");
    const rows = past.slice(0, state.rows).map((one) => ({ ...one, ...known.get(versionOf(one)) }));
    return [
      purchases.error && h("p.note.warn", `Some figures are missing. ${purchases.error.message}`),
      table(COLUMNS, rows, {
        keyOf: (row) => row.market,
        whenEmpty: "Positions that settle or are sold show here.",
      }),
      past.length > rows.length && actionButton("Show more", showMore, { look: "more" }),
      past.length > 0 && h("p.hint.footnote", MEANING),
    ];
  }
  return card(
    "Past positions",
    live(h("div.paged"), [account, saved, purchases, anyMarket], signal, () => shown(saved, view)),
  );
}
