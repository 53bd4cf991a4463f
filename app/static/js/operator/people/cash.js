// The exchange's own cash, who owes it any, and its books.

import { get } from "../../data/api.js";
import { anyMarket } from "../../data/markets.js";
import { reading } from "../../data/reading.js";
import { marketColumn } from "../../market/labels.js";
import { cash, parse } from "../../money.js";
import { h, live } from "../../ui/dom.js";
import { pagedTable } from "../../ui/paged.js";
import { card, figures, shown, signed } from "../../ui/parts.js";
import { lead, number, table, time } from "../../ui/table.js";
import { operatorHeading } from "../frame.js";
import { balancesForm, ledgerForm } from "./books.js";
import { userLink } from "./labels.js";
import { transferButton } from "./transfer.js";

const WITHDRAWALS = "/v1/fees/withdrawals";

export function cashPage({ signal }) {
  const fees = reading(() => get("/v1/fees"), { signal });
  const withdrawals = pagedTable({
    path: WITHDRAWALS,
    columns: [
      lead("Amount", ({ amount, memo }) => [h("b", cash(amount)), memo && h("p.hint", memo)]),
      time("Time", "time"),
    ],
    whenEmpty: "None yet.",
    signal,
  });
  const overdrawn = pagedTable({
    path: "/v1/overdrawn",
    columns: [lead("User", userLink), number("Cash", (debt) => signed(parse(debt.available)))],
    keyOf: (debt) => debt.userId,
    whenEmpty: "Nobody. Only a refund or a correction can take someone's cash below zero.",
    signal,
  });
  const onDone = () => [fees, withdrawals].forEach((each) => each.reload());
  const region = (view) => live(h("div.stack"), [fees, anyMarket], signal, () => shown(fees, view));

  return [
    operatorHeading(
      "cash",
      "Cash",
      transferButton({ verb: "Withdraw fees", title: "Withdraw fees", path: WITHDRAWALS, onDone }),
    ),
    region(({ earned, available }) =>
      figures("tiles.two", [
        ["Fees earned", cash(earned), "In all markets"],
        ["Available to withdraw", cash(available), "With what is left of settled subsidies"],
      ]),
    ),
    h("div.halves", card("Ledger", ledgerForm()), card("Balances", balancesForm())),
    card("Overdrawn", overdrawn.node),
    card("Fees by market", region(byMarket)),
    card("Withdrawals", withdrawals.node),
  ];
}

const byMarket = (fees) =>
  table(
    [marketColumn, number("Earned", (row) => cash(row.earned))],
    Object.entries(fees.byMarket).map(([market, earned]) => ({ market, earned })),
    { whenEmpty: "No fees yet. A market earns them if it is created with a fee rate." },
  );
