// The signed-in user's cash, positions and open orders, kept live.

import { parse } from "../money.js";
import { get } from "./api.js";
import { whileNotLive } from "./reading.js";
import { Source } from "./source.js";
import { connection, follow } from "./stream.js";

/**
 * Nothing is known while `available` is null. `error` is set while the account cannot be read, and
 * what it holds is then as it was at `readAt`. `snapshots` rises whenever everything is replaced,
 * and so something may have been missed.
 */
export const account = new Source({
  available: null,
  locked: null,
  positions: new Map(),
  orders: new Map(),
  seq: -1,
  snapshots: 0,
  error: null,
  readAt: null,
});

let fallback;

/** `onNews` gets each message that has fills, settlements and corrections. */
export function followAccount(onNews) {
  follow("user", (data) => {
    if (data.snapshot) return replace(data.account, data.orders);
    apply(data.balance, data.positions, data.orders, data.seq);
    onNews(data);
  });
  fallback = whileNotLive(load);
  fallback.watch(() => {
    const error = connection.state === "live" ? null : fallback.error;
    if (error !== account.error) account.change({ error });
  });
}

async function load() {
  // In this order: the orders may be newer than `seq`, which the next read mends, but never older.
  const whole = await get("/v1/account");
  const orders = await get("/v1/orders/open");
  if (whole.seq > account.seq) replace(whole, orders);
  account.readAt = Date.now();
}

/** Reads the account over HTTP if the stream is not there to bring it. */
export const refreshAccount = async () => fallback?.reload();

/** The contracts of one side that are held and not already offered for sale. */
export function sellable(marketId, side) {
  const position = account.positions.get(marketId);
  return position ? BigInt(position[side] - position[`${side}Locked`]) : 0n;
}

/** After a refund or a correction, `available` can be below zero. Null until it is known. */
export const spendable = () => (account.available < 0n ? 0n : account.available);

/** In the markets with these ids, or with none given, in all. */
export const openOrders = (ids) =>
  [...account.orders.values()].filter((order) => ids?.includes(order.market) ?? true);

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
  const [available, locked] = [parse(balance.available), parse(balance.locked)];
  account.change({ available, locked, seq, error: null, readAt: Date.now() });
}
