// Handing something to the person: by the clipboard, or as a file.

import { h } from "./dom.js";
import { field } from "./fields.js";
import { actionButton } from "./form.js";

/** A text that cannot be edited, with a button that copies it. */
export function copyField(label, value, hint) {
  const onfocus = ({ target }) => target.select();
  // Enter would close the dialog on a secret that cannot be shown again.
  const onkeydown = (event) => void (event.key === "Enter" && event.preventDefault());
  const element = field(label, "copied", { value, readonly: true, hint, onfocus, onkeydown });
  const input = element.querySelector("input");
  const button = actionButton("Copy", copy, { look: "quiet" });

  async function copy() {
    input.select();
    // The clipboard's own API is missing on plain HTTP away from localhost.
    const isCopied = await navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
    button.textContent = isCopied || document.execCommand("copy") ? "Copied" : "Copy it by hand";
  }
  const row = h("div.joined");
  input.replaceWith(row);
  row.append(input, button);
  return element;
}

const NUMBER = /^-?\d+(\.\d+)?$/;

function csvCell(value) {
  const text = String(value ?? "");
  // A spreadsheet would run such a text as a formula.
  const safe = /^\s*[=+\-@]|^[\t\r]/.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  return /[",;\n\r]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** `columns` maps each heading to the function that gives its cell. */
export function downloadCsv(name, columns, rows) {
  const cells = (row) => Object.values(columns).map((cell) => cell(row));
  const lines = [Object.keys(columns), ...rows.map(cells)];
  const text = lines.map((line) => `${line.map(csvCell).join(",")}\r\n`);
  // The byte order mark is what tells Excel that it is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...text], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
