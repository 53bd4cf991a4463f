// Draws lines of chances against time.

import { h, svg } from "../ui/dom.js";
import { minute, moment, second, shortDay } from "../words.js";

const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];
const [HEIGHT, TOP, BOTTOM, RIGHT] = [230, 12, 26, 46];

function percentText({ chance }) {
  const rounded = Math.round(100 * chance);
  return rounded === 0 ? "<1%" : rounded === 100 ? ">99%" : `${rounded}%`;
}

/** Round percentages that leave some room above and below the lines. */
function gridFor(points) {
  const percents = points.map(({ chance }) => 100 * chance);
  const [low, high] = [Math.min(...percents) - 2, Math.max(...percents) + 2];
  const step = high - low > 50 ? 25 : high - low > 20 ? 10 : 5;
  const lines = [Math.max(0, Math.floor(low / step) * step)];
  while (lines.at(-1) < Math.min(100, high)) lines.push(lines.at(-1) + step);
  return lines;
}

const pointAt = (points, timeMs) => points.findLast((point) => point.timeMs <= timeMs);

function since(points, fromMs) {
  const opening = points.find(({ timeMs }) => timeMs === fromMs) ?? pointAt(points, fromMs);
  const later = points.filter(({ timeMs }) => timeMs >= fromMs);
  return opening ? [{ ...opening, timeMs: fromMs }, ...later] : later;
}

/** Each line has a `name`, a `colour` and `points`, oldest first. */
export function plot(whole, fromMs, toMs, { width, pointerX }) {
  const lines = whole.map((line) => ({ ...line, points: since(line.points, fromMs) }));
  const [right, floor, spanMs] = [width - RIGHT, HEIGHT - BOTTOM, toMs - fromMs];
  const grid = gridFor(lines.flatMap(({ points }) => points));
  const x = (timeMs) => ((right * (timeMs - fromMs)) / spanMs).toFixed(1);
  const y = (percent) => floor - ((floor - TOP) * (percent - grid[0])) / (grid.at(-1) - grid[0]);
  const yOf = ({ chance }) => y(100 * chance).toFixed(1);
  const share = pointerX === null ? 1 : Math.min(Math.max(pointerX / right, 0), 1);
  const cursorMs = fromMs + share * spanMs;
  const timeText = spanMs > 2 * DAY_MS ? shortDay : spanMs > 10 * MINUTE_MS ? minute : second;

  function draw({ colour, points }) {
    const steps = points.map((point) => `H${x(point.timeMs)}V${yOf(point)}`);
    const path = `M${x(points[0].timeMs)} ${yOf(points[0])}${steps.join("")}H${right}`;
    const picked = pointAt(points, cursorMs);
    return svg(
      `g.${colour}`,
      lines.length === 1 && svg("path.area", { d: `${path}V${floor}H${x(points[0].timeMs)}Z` }),
      svg("path.line", { d: path }),
      picked && svg("circle", { cx: x(cursorMs), cy: yOf(picked), r: 4 }),
    );
  }
  const story = ({ name, points }) =>
    `Chance of ${name}: from ${percentText(points[0])} to ${percentText(points.at(-1))}`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": lines.map(story).join(". ") },
    grid.map((percent) => [
      svg("path.grid", { d: `M0 ${y(percent)}H${right}` }),
      svg("text", { x: width, y: y(percent) + 4, "text-anchor": "end" }, `${percent}%`),
    ]),
    ["start", "middle", "end"].map((anchor, half) =>
      svg(
        "text",
        { x: (half * right) / 2, y: HEIGHT - 4, "text-anchor": anchor },
        timeText(fromMs + (half * spanMs) / 2),
      ),
    ),
    pointerX !== null && svg("path.cursor", { d: `M${x(cursorMs)} ${TOP}V${floor}` }),
    lines.map(draw),
  );
  return [picture, pointerX !== null && readout(lines, cursorMs, share > 0.5)];
}

function readout(lines, timeMs, isOnLeft) {
  const row = ({ name, colour, points }) => {
    const point = pointAt(points, timeMs);
    return point && h(`p.keyed.${colour}`, h("b", percentText(point)), ` ${name}`);
  };
  return h(
    `div.readout.${isOnLeft ? "left" : "right"}`,
    h("p.hint", moment(timeMs)),
    lines.map(row),
  );
}
