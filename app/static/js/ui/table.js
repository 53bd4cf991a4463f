import { moment } from "../words.js";
import { h } from "./dom.js";
import { empty } from "./parts.js";

export const text = (title, cell) => ({ title, cell, look: "text" });
export const number = (title, cell) => ({ title, cell, look: "number" });
export const time = (title, name) => ({ title, cell: (row) => moment(row[name]), look: "time" });
/** The column that says what a row is. In a narrow card it heads the row. */
export const lead = (title, cell) => ({ title, cell, look: "lead" });
export const buttons = (cell) => ({
  title: "Actions",
  cell: (row) => h("div.actions", cell(row)),
  look: "buttons",
});

/** In a narrow card each row wraps, and a cell shows its column's title itself. */
export function table(columns, rows, { keyOf, whenEmpty }) {
  if (!rows.length) return empty(whenEmpty);
  const cells = (row) =>
    columns.map(({ title, cell, look }) => h(`td.${look}`, { "data-title": title }, cell(row)));
  return h(
    "table.rows",
    h(
      "thead",
      h(
        "tr",
        columns.map(({ title, look }) => h(`th.${look}`, { scope: "col" }, h("span", title))),
      ),
    ),
    h(
      "tbody",
      rows.map((row) => h("tr", { "data-key": keyOf?.(row) }, cells(row))),
    ),
  );
}
