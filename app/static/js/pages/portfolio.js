import { account, sellable } from "../data/account.js";
import { anyMarket, followMarket, marketNamed } from "../data/markets.js";
import {
  heldSides,
  openOrdersCard,
  positionColumns,
  unrealized,
  worth,
} from "../market/holdings.js";
import { marketAddress, marketColumn } from "../market/labels.js";
import { cash, parse, sum } from "../money.js";
import { pastCard } from "../people/past.js";
import { allPositions, savedPositions } from "../people/positions.js";
import { h, live } from "../ui/dom.js";
import { card, empty, figures, heading, signed } from "../ui/parts.js";
import { buttons, table } from "../ui/table.js";

const HELD = [marketColumn, ...positionColumns, buttons(sellLinks)];

export function portfolioPage({ signal }) {
  const saved = savedPositions(signal);

  function positions() {
    const found = allPositions(saved);
    // A market that settled while another page was open is still remembered as it was before.
    const watched = [...found.held, ...found.past.filter((one) => one.settled)];
    for (const market of watched.map((one) => marketNamed(one.market)))
      if (market) followMarket(market, signal);
    return found;
  }
  const region = (view) => live(h("div.stack"), [account, saved, anyMarket], signal, view);

  return [
    heading("Portfolio"),
    region(() => [warning(), account.available !== null && totals(positions(), saved.error)]),
    card(
      "Positions",
      region(() => heldTable(allPositions(saved).held)),
    ),
    openOrdersCard(null, signal),
    pastCard(saved, signal),
  ];
}

function warning() {
  if (!account.error) return null;
  const state = account.available === null ? "cannot be read" : "may be out of date";
  return h("p.note.warn", { role: "status" }, `Your account ${state}. ${account.error.message}`);
}

function heldTable(held) {
  if (account.available === null) return empty(account.error ? "Not known just now." : "Loading…");
  return table(HELD, held, {
    keyOf: (position) => position.market,
    whenEmpty: ["You hold no contracts. ", h("a", { href: "#/" }, "Browse the markets")],
  });
}

function totals({ held, past, isComplete }, error) {
  const all = [...held, ...past];
  const [value, open, closed, paid] = [
    sum(held, worth),
    sum(held, unrealized),
    sum(all, (one) => parse(one.realizedPnl)),
    sum(all, (one) => parse(one.feesPaid)),
  ];
  const isValued = held.every((one) => marketNamed(one.market));
  const valued = (amount) => cash(isValued ? amount : null);
  const parts = `${cash(closed)} realized, ${cash(open)} unrealized, ${cash(paid)} in fees`;
  return figures("tiles", [
    [
      "Total value",
      valued(account.available + account.locked + value),
      "Cash, orders and positions",
    ],
    ["Available cash", cash(account.available), `${cash(account.locked)} more is in open orders`],
    ["Positions", valued(value), "At each market's chance"],
    isComplete && isValued
      ? ["Profit and loss", signed(open + closed - paid), parts]
      : ["Profit and loss", "–", error && "Past positions cannot be read just now"],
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
