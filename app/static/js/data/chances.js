// A market's chance over time, as points of `timeMs` and `chance`, oldest first.

import { parse } from "../money.js";
import { get } from "./api.js";
import { marketPath, percentOf } from "./markets.js";

const MOST_POINTS = 500;
const INTERVALS_MS = { "1m": 60_000, "1h": 3_600_000, "1d": 86_400_000 };

const iso = (timeMs) => timeMs && new Date(timeMs).toISOString();

const intervalFor = (spanMs) =>
  Object.keys(INTERVALS_MS).find((name) => spanMs <= INTERVALS_MS[name] * MOST_POINTS) ?? "1d";

const read = (market, rest, { fromMs, toMs, ...query }) =>
  get(marketPath(market.id, rest), {
    limit: MOST_POINTS,
    from: iso(fromMs),
    to: iso(toMs),
    ...query,
  });

/** The latest changes one by one, earlier ones by interval, and the one in force at `fromMs`. */
export async function pastChances(market, fromMs) {
  const createdMs = Date.parse(market.createdAt);
  const isWhole = fromMs <= createdMs;
  const { items, next } = await read(market, "/chances", { fromMs: !isWhole && fromMs });
  const add = async (query) => items.push(...(await read(market, "/chances", query)).items);
  if (next) {
    const [startMs, toMs] = [Math.max(fromMs, createdMs), Date.parse(items.at(-1).time)];
    if (startMs < toMs) await add({ fromMs: startMs, toMs, interval: intervalFor(toMs - startMs) });
    if (isWhole) await add({ order: "oldest", limit: 1 });
  }
  if (!isWhole) await add({ toMs: fromMs, limit: 1 });

  const points = items.map(({ time, chance }) => ({ timeMs: Date.parse(time), chance })).reverse();
  const firstMs = points[0]?.timeMs ?? Date.now();
  const hasGap = market.volume > 0 && firstMs > Math.max(fromMs, createdMs);
  const all = [...(hasGap ? await pastPrices(market, firstMs) : []), ...points];
  return all.filter(({ chance }) => chance !== null);
}

/** For a market that is older than the record of chances: its trades, and before them, candles. */
async function pastPrices(market, toMs) {
  const point = (timeMs, price) => ({ timeMs, chance: percentOf(market, parse(price)) / 100 });
  const { items, next } = await read(market, "/trades", { toMs });
  const trades = items.reverse().map(({ timestamp, price }) => point(timestamp, price));
  if (!next) return trades;

  const [createdMs, firstMs] = [Date.parse(market.createdAt), trades[0].timeMs];
  const interval = intervalFor(firstMs - createdMs);
  const candles = (await read(market, "/candles", { toMs: firstMs + 1, interval })).items.reverse();
  // The opens count too: the trades may begin part of the way through a candle.
  const ends = candles.flatMap(({ start, open, close }) => [
    point(Math.max(Date.parse(start), createdMs), open),
    point(Date.parse(start) + INTERVALS_MS[interval], close),
  ]);
  return [...ends.filter(({ timeMs }) => timeMs <= firstMs), ...trades];
}
