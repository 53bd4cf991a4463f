// What is read over HTTP and must not go stale unseen.

import { ignoreRefusal, Refusal } from "./api.js";
import { Source } from "./source.js";
import { connection } from "./stream.js";

const USUAL_MS = 10_000;
const URGENT_MS = 3000; // After a failure, and while the stream is down.
const GATHER_MS = 300; // Changes come in bursts, and one read does for them all.

/**
 * Keeps reading with `load` until `signal` aborts: now, every `everyMs`, on reconnecting, when the
 * tab is shown again, and after any source in `on` changes. `load` gets the time at which it is asked.
 * While the stream is down, it reads every `lostMs` if that is sooner.
 *
 * `value` is null until the first answer. After a failure it stays as it was read at `readAt`, and
 * `error` is set. `reload` reads at once, and `restart` forgets the value first.
 */
export function reading(load, { signal, on = [], everyMs = USUAL_MS, lostMs = URGENT_MS } = {}) {
  const source = new Source({ value: null, error: null, readAt: null, reload, restart });
  let [timer, dueAt, latest, isBusy, isWanted] = [null, Infinity, 0, false, false];

  async function reload() {
    if (signal?.aborted) return;
    const turn = ++latest; // A slow answer must not replace that of a later read.
    [dueAt, isBusy, isWanted] = [Infinity, true, false];
    clearTimeout(timer);
    const fields = await load(performance.now()).then(
      (value) => ({ value, error: null, readAt: Date.now() }),
      (error) => ignoreRefusal(error) ?? { error },
    );
    if (turn !== latest || signal?.aborted) return;
    isBusy = false;
    const mostMs = fields.error ? URGENT_MS : connection.state === "lost" ? lostMs : everyMs;
    readWithin(isWanted ? GATHER_MS : Math.min(everyMs, mostMs));
    source.change(fields);
  }
  function restart() {
    source.change({ value: null, error: null });
    return reload();
  }
  function readWithin(waitMs) {
    if (isBusy) return void (isWanted = true);
    if (performance.now() + waitMs >= dueAt) return;
    dueAt = performance.now() + waitMs;
    clearTimeout(timer);
    timer = setTimeout(() => (document.hidden ? (dueAt = Infinity) : reload()), waitMs);
  }

  for (const each of [...on, connection]) each.watch(() => readWithin(GATHER_MS), signal);
  document.addEventListener("visibilitychange", () => readWithin(0), { signal });
  source.first = reload();
  return source;
}

/** For what a stream keeps live: `load` stands in at first, and for as long as the stream is down. */
export function whileNotLive(load, signal) {
  const unlessLive = async (askedAt) => (connection.state === "live" ? null : load(askedAt));
  return reading(unlessLive, { signal, everyMs: URGENT_MS });
}

/** As `reading`, for what a page cannot be shown without. The first failure is thrown. */
export async function required(load, options) {
  const source = reading(load, options);
  await source.first;
  if (options.signal?.aborted) throw new Refusal({ message: "The page was left" });
  if (source.error) throw source.error;
  return source;
}
