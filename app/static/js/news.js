// Tells the user what happened to their orders and positions.

import { ignoreRefusal } from "./data/api.js";
import { loadMarket } from "./data/markets.js";
import { result, titleOf } from "./market/labels.js";
import { cash, parse } from "./money.js";
import { toast } from "./ui/toast.js";
import { traded } from "./words.js";

/** Tells of what happened to the user while they were doing something else. */
export function announce({ fills, settlements, corrections }) {
  for (const fill of fills.filter(({ role }) => role === "maker")) {
    toast(`${traded(fill, cash(fill.price))}: ${titleOf(fill.market)}`);
  }
  for (const settlement of settlements) {
    tellOf(settlement, settlement.refunded ? "Refunded" : `Settled ${result(settlement)}`);
  }
  for (const correction of corrections) {
    tellOf(correction, `Corrected to ${result(correction)}`);
    loadMarket(correction.market).catch(ignoreRefusal); // Settled markets are not followed.
  }
}

function tellOf({ market, amount }, what) {
  const moved = parse(amount);
  const words = moved < 0n ? `taking back ${cash(-moved)}` : `paying you ${cash(moved)}`;
  toast(`${what}, ${words}: ${titleOf(market)}`);
}
