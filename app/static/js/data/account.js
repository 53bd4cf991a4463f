// The signed-in user's cash, positions and open orders, kept live.

import { parse } from "../money.js";
import { get, ignoreRefusal } from "./api.js";
import { Source } from "./source.js";
import { connection, follow } from "./stream.js";

/** `snapshots` rises whenever everything is replaced, and so something may have been missed. */
export const account = new Source({
  available: null,
  locked: null,
  positions: new Map(),
  orders: new Map(),
  seq: -1,
  snapshots: 0,
});

/** `onNews` gets each message that has fills, settlements and corrections. */
export function followAccount(onNews) {
  follow("user", (data) => {
    if (data.snapshot) return replace(data.account, data.orders);
    apply(data.balance, data.positions, data.orders, data.seq);
    onNews(data);
  });
  refreshAccount();
}

/** Reads the account over HTTP if the stream is not there to bring it. */
export async function refreshAccount() {
  if (connection.state === "live") return;
  const read = await Promise.all([get("/v1/account"), get("/v1/orders/open")]).catch(ignoreRefusal);
  if (read && read[0].seq > account.seq) replace(...read);
}

/** The contracts of one side that are held and not already offered for sale. */
export function sellable(marketId, side) {
  const position = account.positions.get(marketId);
  return position ? BigInt(position[side] - position[`${side}Locked`]) : 0n;
}

/** After a refund or a correction, `available` can be below zero. Null until it is known. */
export const spendable = () => (account.available < 0n ? 0n : account.available);

export const openOrders = (marketId) =>
  [...account.orders.values()].filter((order) => !marketId || order.market === marketId);

function replace(whole, orders) {
  account.positions.clear();
  account.orders.clear();
  account.snapshots += 1;
  apply(whole, whole.positions, orders, whole.seq);
}

function apply(balance, positions, orders, seq) {
  for (const position of positions) account.positions.set(position.market, position);
  for (const order of orders) {
    if (order.status === "open") account.orders.set(order.orderId, order);
    else account.orders.delete(order.orderId);
  }
  account.change({ available: parse(balance.available), locked: parse(balance.locked), seq });
}
