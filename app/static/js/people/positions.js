// Every position that the user has had: the live account's, and the settled ones from the database.

import { account } from "../data/account.js";
import { everyItem } from "../data/api.js";
import { reading } from "../data/reading.js";
import { Source } from "../data/source.js";
import { heldSides } from "../market/holdings.js";

const SELDOM_MS = 60_000;

/** Changes when the account is replaced, and so something may have been missed. */
export const replacements = new Source({ count: 0 });
account.watch(() => {
  if (replacements.count !== account.snapshots) replacements.change({ count: account.snapshots });
});

export function savedPositions(signal) {
  async function load() {
    const { snapshots, seq } = account;
    return { snapshots, seq, positions: await everyItem("/v1/positions") };
  }
  return reading(load, { signal, on: [replacements], everyMs: SELDOM_MS, lostMs: SELDOM_MS });
}

const isHeld = (position) => heldSides(position).length > 0;

/**
 * What is held comes from the account alone, so that it is as of the same moment as the cash.
 * Unless `isComplete`, a position that settled while the stream was down may be missing from `past`.
 */
export function allPositions({ value: saved }) {
  const ended = (saved?.positions ?? []).filter(
    (one) => !isHeld(one) && !account.positions.has(one.market),
  );
  const all = [...account.positions.values(), ...ended];
  return {
    held: all.filter(isHeld),
    past: all.filter((one) => !isHeld(one)),
    isComplete: saved?.snapshots === account.snapshots || saved?.seq === account.seq,
  };
}
