// All that an operator sees of one user.

import { get } from "../../data/api.js";
import { anyMarket, followMarket, marketNamed } from "../../data/markets.js";
import { reading, required } from "../../data/reading.js";
import {
  filledColumn,
  heldSides,
  orderColumn,
  positionColumns,
  priceColumn,
} from "../../market/holdings.js";
import { marketColumn } from "../../market/labels.js";
import { cash } from "../../money.js";
import { STATEMENT } from "../../pages/history.js";
import { h, live } from "../../ui/dom.js";
import { pagedTable } from "../../ui/paged.js";
import { badge, card, figures, shown } from "../../ui/parts.js";
import { table, time } from "../../ui/table.js";
import { day } from "../../words.js";
import { operatorHeading } from "../frame.js";
import { POLL_MS, ROLES, standing, userPath } from "./labels.js";
import { transferButton } from "./transfer.js";
import { accountButtons, freezeButton } from "./user-changes.js";
import { keysCard } from "./user-keys.js";

export async function userPage({ id, signal }) {
  const when = { signal, everyMs: POLL_MS };
  const user = await required(() => get(userPath(id)), when);
  const { userId } = user.value;
  const query = { userId };
  const account = reading(() => get("/v1/account", query), when);
  const statement = pagedTable({ ...STATEMENT, query, ...when });
  const orders = pagedTable({
    path: "/v1/orders",
    query: { userId, status: "open" },
    columns: [marketColumn, orderColumn, priceColumn, filledColumn, time("Placed", "createdAt")],
    keyOf: (order) => order.orderId,
    whenEmpty: "No open orders.",
    ...when,
  });
  const keys = keysCard(userId, when);
  const refresh = () => [user, account, statement, orders, keys].forEach((each) => each.reload());
  const region = (source, view) =>
    live(h("div.stack"), [source, anyMarket], signal, () => shown(source, view));

  return [
    operatorHeading("users", userId),
    h(
      "div.halves",
      card(
        "Account",
        region(user, (value) => [facts(value), buttonRow(accountButtons(value, refresh))]),
      ),
      card(
        "Cash",
        region(account, (value) => cashFacts(value, refresh)),
      ),
    ),
    card(
      "Positions",
      region(account, (value) => positions(value, signal)),
    ),
    card("Open orders", orders.node),
    keys.node,
    card("Statement", statement.node),
  ];
}

const buttonRow = (...buttons) => h("div.actions.wrapping", buttons);

const facts = (user) =>
  figures("facts", [
    ["Name", user.name || "–"],
    user.email && ["Email", user.email],
    ["Role", ROLES[user.role]],
    ["Status", standing(user)],
    ["Added", day(user.createdAt)],
  ]);

function cashFacts(account, onDone) {
  const { userId, withdrawalsFrozen } = account;
  const move = (verb, path) =>
    transferButton({ verb, title: `${verb} for ${userId}`, path, userId, onDone });
  return [
    figures("facts", [
      ["Available cash", h("b", cash(account.available))],
      ["In open orders", cash(account.locked)],
      ["Withdrawals", withdrawalsFrozen ? badge("Frozen", "warn") : "Allowed"],
    ]),
    buttonRow(
      move("Deposit", "/v1/deposits"),
      move("Withdraw", "/v1/withdrawals"),
      freezeButton(account, onDone),
    ),
  ];
}

function positions(account, signal) {
  const held = account.positions.filter((position) => heldSides(position).length);
  for (const market of held.map((position) => marketNamed(position.market)))
    if (market) followMarket(market, signal);
  return table([marketColumn, ...positionColumns], held, {
    keyOf: (position) => position.market,
    whenEmpty: "No positions.",
  });
}
