// The chance of YES over time: recent trades one by one, and candles for what came before them.

import { get, ignoreRefusal } from "../data/api.js";
import { chance, marketPath, percentOf } from "../data/markets.js";
import { Source } from "../data/source.js";
import { parse, priceText } from "../money.js";
import { h, live, svg } from "../ui/dom.js";
import { choice } from "../ui/fields.js";
import { empty } from "../ui/parts.js";
import { minute, moment, second, shortDay } from "../words.js";

const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
const SPANS_MS = { hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS, all: Infinity };
const INTERVALS = [
  ["1m", MINUTE_MS],
  ["1h", HOUR_MS],
  ["1d", DAY_MS],
];
const MOST_CANDLES = 1000;
const [HEIGHT, TOP, BOTTOM, RIGHT] = [230, 22, 26, 46];

export function chart(market, tape, signal) {
  const state = new Source({ range: "all", candles: [], width: 0, pointerX: null });
  const endMs = () => (market.settledAt ? Date.parse(market.settledAt) : Date.now());

  async function loadCandles() {
    const { range } = state;
    const spanMs = Math.min(SPANS_MS[range], endMs() - Date.parse(market.createdAt));
    const [interval, lengthMs] =
      INTERVALS.find(([, ms]) => spanMs <= ms * MOST_CANDLES) ?? INTERVALS.at(-1);
    const { items } = await get(marketPath(market.id, "/candles"), {
      interval,
      limit: MOST_CANDLES,
    });
    // The opens count too: the tape may begin part of the way through a candle.
    const candles = items.reverse().flatMap(({ start, open, close }) => [
      { timestamp: Math.max(Date.parse(start), Date.parse(market.createdAt)), price: parse(open) },
      { timestamp: Date.parse(start) + lengthMs, price: parse(close) },
    ]);
    if (range === state.range) state.change({ candles });
  }
  const refresh = () => tape.isFull && loadCandles().catch(ignoreRefusal);

  function view() {
    if (!tape.trades.length)
      return empty(tape.isLoaded ? "The chart starts with the first trade." : "Loading…");
    const all = [
      ...state.candles.filter((bar) => bar.timestamp <= tape.trades[0].timestamp),
      ...tape.trades,
    ];
    const toMs = Math.max(endMs(), all.at(-1).timestamp, all[0].timestamp + 1000);
    const fromMs = Math.max(toMs - SPANS_MS[state.range], all[0].timestamp);
    const opening = {
      price: all.findLast((point) => point.timestamp <= fromMs).price,
      timestamp: fromMs,
    };
    return (
      state.width > 0 &&
      plot(market, [opening, ...all.filter((point) => point.timestamp > fromMs)], toMs, state)
    );
  }

  const canvas = live(h("div.chart"), [state, tape], signal, view);
  canvas.onpointermove = (event) =>
    state.change({ pointerX: event.clientX - canvas.getBoundingClientRect().left });
  canvas.onpointerleave = () => state.change({ pointerX: null });
  const sizes = new ResizeObserver(() => state.change({ width: canvas.clientWidth }));
  sizes.observe(canvas);
  const timer = setInterval(refresh, MINUTE_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    sizes.disconnect();
  });
  let wasFull = false;
  tape.watch(() => {
    if (!wasFull) refresh();
    wasFull = tape.isFull;
  }, signal);

  const onPick = (range) => {
    state.change({ range });
    refresh();
  };
  const ranges = choice(
    "Period",
    "range",
    { hour: "1H", day: "1D", week: "1W", all: "All" },
    { value: "all", onPick },
  );
  return { canvas, ranges };
}

/** Round percentages that leave some room above and below the line. */
function gridFor(percents) {
  const [low, high] = [Math.min(...percents) - 2, Math.max(...percents) + 2];
  const step = high - low > 50 ? 25 : high - low > 20 ? 10 : 5;
  const lines = [Math.max(0, Math.floor(low / step) * step)];
  while (lines.at(-1) < Math.min(100, high)) lines.push(lines.at(-1) + step);
  return lines;
}

function plot(market, points, toMs, { width, pointerX }) {
  const [fromMs, last] = [points[0].timestamp, points.at(-1)];
  const [right, floor] = [width - RIGHT, HEIGHT - BOTTOM];
  const grid = gridFor(points.map((point) => percentOf(market, point.price)));
  const x = (timeMs) => (right * (timeMs - fromMs)) / (toMs - fromMs);
  const y = (percent) => floor - ((floor - TOP) * (percent - grid[0])) / (grid.at(-1) - grid[0]);
  const yOf = (point) => y(percentOf(market, point.price));

  const steps = points.map((point) => `H${x(point.timestamp).toFixed(1)}V${yOf(point).toFixed(1)}`);
  const line = `M0 ${yOf(points[0])}${steps.join("")}H${right}`;
  const timeText =
    toMs - fromMs > 2 * DAY_MS ? shortDay : toMs - fromMs > 10 * MINUTE_MS ? minute : second;
  const cursorX = pointerX === null ? right : Math.min(Math.max(pointerX, 0), right);
  const picked = points.findLast((point) => x(point.timestamp) <= cursorX) ?? last;
  const reading = `${chance(market, picked.price)} · ${priceText(picked.price, market)} · ${moment(picked.timestamp)}`;
  const summary = `Chance of YES: from ${chance(market, points[0].price)} to ${chance(market, last.price)}`;

  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": summary },
    grid.map((percent) => [
      svg("path.grid", { d: `M0 ${y(percent)}H${right}` }),
      svg("text", { x: width, y: y(percent) + 4, "text-anchor": "end" }, `${percent}%`),
    ]),
    ["start", "middle", "end"].map((anchor, half) =>
      svg(
        "text",
        { x: (half * right) / 2, y: HEIGHT - 4, "text-anchor": anchor },
        timeText(fromMs + (half * (toMs - fromMs)) / 2),
      ),
    ),
    svg("path.area", { d: `${line}V${floor}H0Z` }),
    svg("path.line", { d: line }),
    pointerX !== null && [
      svg("path.cursor", { d: `M${cursorX} ${TOP}V${floor}` }),
      svg("text.reading", { x: 0, y: 12 }, reading),
    ],
    svg("circle", { cx: cursorX, cy: yOf(picked), r: 4 }),
  );
}
