// The pages where an operator moves cash: a user's, and the exchange's own fees.

import { get, ignoreRefusal } from "../data/api.js";
import { anyMarket } from "../data/markets.js";
import { Source } from "../data/source.js";
import { marketColumn } from "../market/labels.js";
import { cash } from "../money.js";
import { STATEMENT } from "../pages/history.js";
import { h, live } from "../ui/dom.js";
import { pagedTable } from "../ui/paged.js";
import { card, figures } from "../ui/parts.js";
import { lead, number, table, time } from "../ui/table.js";
import { operatorHeading } from "./frame.js";
import { transferButton } from "./transfer.js";

/** A balance and the list of its movements. `onDone` reads both again. */
async function ledger(path, query, list, signal) {
  const balance = new Source(await get(path, query));
  const movements = pagedTable({ ...list, query, signal });
  function onDone() {
    get(path, query).then((fields) => balance.change(fields), ignoreRefusal);
    movements.reload();
  }
  return { balance, movements: movements.node, onDone };
}

export async function userCashPage({ id: userId, signal }) {
  const { balance, movements, onDone } = await ledger("/v1/account", { userId }, STATEMENT, signal);
  return [
    operatorHeading(
      "users",
      userId,
      transferButton({
        verb: "Deposit",
        title: `Deposit for ${userId}`,
        path: "/v1/deposits",
        userId,
        onDone,
      }),
      transferButton({
        verb: "Withdraw",
        title: `Withdraw for ${userId}`,
        path: "/v1/withdrawals",
        userId,
        onDone,
      }),
    ),
    live(h("div"), [balance], signal, () =>
      figures("tiles", [
        ["Available cash", cash(balance.available)],
        ["In open orders", cash(balance.locked)],
      ]),
    ),
    card("Statement", movements),
  ];
}

export async function feesPage({ signal }) {
  const path = "/v1/fees/withdrawals";
  const columns = [lead("Amount", (line) => h("b", cash(line.amount))), time("Time", "time")];
  const { balance, movements, onDone } = await ledger(
    "/v1/fees",
    {},
    { path, columns, whenEmpty: "None yet." },
    signal,
  );
  const byMarket = () =>
    table(
      [marketColumn, number("Earned", (row) => cash(row.earned))],
      Object.entries(balance.byMarket).map(([market, earned]) => ({ market, earned })),
      { whenEmpty: "No fees yet. A market earns them if it is created with a fee rate." },
    );
  return [
    operatorHeading(
      "fees",
      "Fees",
      transferButton({ verb: "Withdraw", title: "Withdraw fees", path, onDone }),
    ),
    live(h("div"), [balance], signal, () =>
      figures("tiles", [
        ["Earned in all", cash(balance.earned)],
        ["Available to withdraw", cash(balance.available)],
      ]),
    ),
    card("By market", live(h("div"), [balance, anyMarket], signal, byMarket)),
    card("Withdrawals", movements),
  ];
}
