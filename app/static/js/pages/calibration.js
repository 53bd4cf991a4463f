import { get } from "../data/api.js";
import { reading } from "../data/reading.js";
import { written } from "../numbers.js";
import { plainTable, rankingsTop, tagSelect } from "../people/rankings.js";
import { h, live, svg } from "../ui/dom.js";
import { card, empty, shown } from "../ui/parts.js";
import { kept } from "../ui/place.js";
import { plural } from "../words.js";

const FEW_MARKETS = 30;
const [LEFT, TOP, SIDE] = [56, 14, 280];
const [LEAST_RADIUS, MOST_RADIUS] = [3, 12];

const IDEA =
  "Can the chances be trusted? If so, of all the things that the markets put at 70%, " +
  "about 70% came true.";
const KEY =
  "Each dot gathers similar chances, and a larger dot has more behind it. On the dashed line they " +
  "were right. Above it, things happened more often than the markets said; below it, less often.";
const WEIGHT = "A market is shared among the rows by how long its chance stayed in each.";

const percent = (share) => `${Math.round(100 * share)}%`;
const x = (share) => LEFT + SIDE * share;
const y = (share) => TOP + SIDE * (1 - share);

export function calibrationPage({ signal }) {
  const query = kept("calibration", { tag: "" });
  const report = reading(() => get("/v1/calibration", query), { signal, everyMs: 30_000 });
  function pick(tag) {
    query.tag = tag;
    report.restart();
  }
  return [
    rankingsTop("#/calibration"),
    h("p", IDEA),
    h("div.narrowing", tagSelect(query.tag, pick, signal)),
    live(h("div.stack"), [report], signal, () => shown(report, view)),
  ];
}

function view({ brier, markets, table }) {
  if (!markets)
    return h("div.card", empty("This fills in once a market with a chance has settled."));
  const rows = table.filter((row) => row.forecast !== null);
  return [
    h(
      "p",
      `Over ${plural(markets, "settled market")}, the error (the Brier score) is `,
      h("b", written(brier.toFixed(3))),
      `. Perfect foresight scores 0, and always saying 50% scores ${written("0.25")}.`,
      markets < FEW_MARKETS && " With so few markets, much of this is luck.",
    ),
    h(
      "div.halves",
      card("Said and happened", plot(rows), h("p.hint", KEY)),
      card("The same in figures", figuresTable(rows), h("p.hint", WEIGHT)),
    ),
  ];
}

function plot(rows) {
  const heaviest = Math.max(...rows.map((row) => row.weight)) || 1;
  const dot = ({ forecast, outcome, weight }) =>
    svg(
      "circle",
      {
        cx: x(forecast),
        cy: y(outcome),
        r: Math.max(LEAST_RADIUS, MOST_RADIUS * Math.sqrt(weight / heaviest)),
      },
      svg("title", `Said ${percent(forecast)}, happened ${percent(outcome)}`),
    );
  const gridLines = (share) => [
    svg("path.grid", { d: `M${x(0)} ${y(share)}h${SIDE}M${x(share)} ${y(1)}v${SIDE}` }),
    svg("text", { x: x(share), y: y(0) + 24 }, percent(share)),
    svg("text", { x: x(0) - 22, y: y(share) + 4 }, percent(share)),
  ];
  const label = "What the markets said against what happened. The table has the same figures.";
  return svg(
    "svg.calibration",
    { viewBox: "0 0 356 344", role: "img", "aria-label": label },
    [0, 0.25, 0.5, 0.75, 1].map(gridLines),
    svg("path.ideal", { d: `M${x(0)} ${y(0)}L${x(1)} ${y(1)}` }),
    svg("text", { x: x(0.5), y: y(0) + 44 }, "The chance that the markets gave"),
    svg("text", { transform: `translate(10 ${y(0.5)}) rotate(-90)` }, "How often it happened"),
    rows.map(dot),
  );
}

function figuresTable(rows) {
  const cells = ({ low, high, forecast, outcome, weight }) => [
    `${Math.round(100 * low)}–${percent(high)}`,
    percent(forecast),
    percent(outcome),
    written(weight.toFixed(2)),
  ];
  const line = (row) =>
    h(
      "tr",
      cells(row).map((text) => h("td", text)),
    );
  return plainTable("bands", ["Chances", "Said", "Happened", "Markets"], rows.map(line));
}
