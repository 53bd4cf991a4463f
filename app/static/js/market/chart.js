// The chances of a market, or of an event's outcomes, over a period that the person picks.

import { pastChances } from "../data/chances.js";
import { likeliestFirst } from "../data/events.js";
import { reading } from "../data/reading.js";
import { Source } from "../data/source.js";
import { h, live } from "../ui/dom.js";
import { choice } from "../ui/fields.js";
import { empty, shown } from "../ui/parts.js";
import { kept } from "../ui/place.js";
import { plot } from "./plot.js";

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const SPANS_MS = { hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS, all: Infinity };
const RANGES = { hour: "1H", day: "1D", week: "1W", all: "All" };
const REREAD_MS = 60_000;
const MOST_LINES = 10; // As many as there are colours that can be told apart.
const MOST_LIVE_POINTS = 2000;

/** `colourOf` gives the class of a market's line, if it has one. */
export function chart(markets, signal) {
  const likeliest = likeliestFirst(markets).slice(0, MOST_LINES);
  const drawn = markets.filter((market) => likeliest.includes(market));
  const colourOf = (market) =>
    drawn.includes(market) ? `line-${drawn.indexOf(market)}` : "unlined";
  const picked = kept("chart", { range: "all" });
  const state = new Source({ width: 0, pointerX: null });
  const endMs = () => (markets[0].settledAt ? Date.parse(markets[0].settledAt) : Date.now());

  const tails = drawn.map((market) => liveChances(market, signal));
  async function load(askedAt) {
    const fromMs = endMs() - SPANS_MS[picked.range];
    return { askedAt, pasts: await Promise.all(drawn.map((one) => pastChances(one, fromMs))) };
  }
  // With no stream the tails still grow, from the page's own reads.
  const past = reading(load, { signal, everyMs: REREAD_MS, lostMs: REREAD_MS });

  function view({ askedAt, pasts }) {
    const lines = drawn
      .map((market, index) => ({
        name: markets.length > 1 ? market.title : "YES",
        colour: colourOf(market),
        points: joined(pasts[index], tails[index], askedAt),
      }))
      .filter(({ points }) => points.length);
    if (!lines.length) return empty("The chart starts with the first price.");
    const firstMs = Math.min(...lines.map(({ points }) => points[0].timeMs));
    const toMs = Math.max(
      endMs(),
      firstMs + 1000,
      ...lines.map(({ points }) => points.at(-1).timeMs),
    );
    const fromMs = Math.max(toMs - SPANS_MS[picked.range], firstMs);
    return [
      state.width > 0 && plot(lines, fromMs, toMs, state),
      drawn.length < markets.length && h("p.hint", `The ${MOST_LINES} likeliest have a line.`),
    ];
  }

  const canvas = live(h("div.chart"), [state, past, ...drawn], signal, () => shown(past, view));
  canvas.onpointermove = (event) =>
    state.change({ pointerX: event.clientX - canvas.getBoundingClientRect().left });
  canvas.onpointerleave = () => state.change({ pointerX: null });
  const sizes = new ResizeObserver(() => state.change({ width: canvas.clientWidth }));
  sizes.observe(canvas);
  signal.addEventListener("abort", () => sizes.disconnect());

  function onPick(range) {
    picked.range = range;
    past.reload();
  }
  const ranges = choice("Period", "range", RANGES, { value: picked.range, onPick });
  return { canvas, ranges, colourOf };
}

/** A list that grows with each change of the market's chance. */
function liveChances(market, signal) {
  const points = [];
  let last = market.chance;
  market.watch(() => {
    if (market.chance === last || market.chance === null) return;
    last = market.chance;
    points.push({ chance: last, timeMs: Date.now(), heardAt: performance.now() });
    if (points.length > MOST_LIVE_POINTS) points.shift();
  }, signal);
  return points;
}

/** This browser's clock may be behind the exchange's, and a line must not turn back. */
function joined(past, tail, askedAt) {
  const lastMs = past.at(-1)?.timeMs ?? 0;
  const since = tail.filter(({ heardAt }) => heardAt >= askedAt);
  return [
    ...past,
    ...since.map(({ chance, timeMs }) => ({ chance, timeMs: Math.max(timeMs, lastMs) })),
  ];
}
