// What the leaderboard and calibration share.

import { get } from "../data/api.js";
import { reading } from "../data/reading.js";
import { h } from "../ui/dom.js";
import { heading, tabs } from "../ui/parts.js";
import { liveSelect } from "./filters.js";

const TABS = [
  ["#/leaderboard", "Leaderboard"],
  ["#/calibration", "Calibration"],
];

export const rankingsTop = (current) => [heading("Rankings"), tabs("Rankings", TABS, current)];

export function tagSelect(value, onPick, signal) {
  const tags = reading(() => get("/v1/tags"), { signal, everyMs: 60_000 });
  const options = () => [["", "All markets"], ...(tags.value ?? []).map(({ tag }) => [tag, tag])];
  return liveSelect("Tag", options, { value, onPick, sources: [tags], signal });
}

/** A table of a few short columns, which stay columns on a phone. */
export function plainTable(look, titles, rows) {
  const heads = titles.map((title) => h("th", { scope: "col" }, title));
  return h(`table.columns.${look}`, h("thead", h("tr", heads)), h("tbody", rows));
}
