// The rows in which an operator lists a new event's outcomes, or its ranges.

import { typed } from "../../numbers.js";
import { h } from "../../ui/dom.js";
import { decimalField, decimalIn, field, invalid } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { chancesIn } from "./terms.js";

const [FEWEST, MOST] = [2, 100];

/** `label` gives a row's label from its place, and whether it is the last. */
function rows(noun, starting, label, makeField) {
  const list = h("div.stack");
  const add = actionButton(`Add ${noun === "outcome" ? "an" : "a"} ${noun}`, () => {
    addRow("").querySelector("input").focus();
    changed();
  });
  const hint = h("p.hint", "Exactly one must happen. Chances left empty share what remains.");
  const node = h("div.stack", list, h("div.notice", hint, add));

  function addRow(value) {
    const remove = actionButton("×", () => (row.remove(), changed(), add.focus()), {
      look: "quiet",
    });
    const row = h("div.outcome-row", makeField(value), decimalField("Chance %", ""), remove);
    return list.appendChild(row);
  }
  function renumber() {
    const { length } = list.children;
    [...list.children].forEach((row, index) => {
      const [own, chance] = row.querySelectorAll("input");
      const name = `${noun} ${index + 1}`;
      [own.name, chance.name] = [name, `${name} chance`];
      row.querySelector("label").textContent = label(index + 1, index === length - 1, own);
      chance.ariaLabel = `Chance % of ${name}`;
      chance.placeholder = typed(Number((100 / length).toFixed(1)));
      const remove = row.querySelector("button");
      [remove.ariaLabel, remove.disabled] = [`Remove ${name}`, length <= FEWEST];
    });
    add.hidden = length >= MOST;
  }
  function changed() {
    renumber();
    node.dispatchEvent(new Event("input", { bubbles: true }));
  }
  // An equal share is what a blank means only while they are all blank.
  list.addEventListener("input", () => {
    const chances = [...list.querySelectorAll('[name$="chance"]')];
    if (!chances.some((input) => input.value.trim())) return renumber();
    for (const input of chances) input.placeholder = "";
  });
  starting.forEach(addRow);
  renumber();
  const names = () => [...list.children].map((_, index) => `${noun} ${index + 1}`);
  return { node, names };
}

const chancesOf = (values, names) =>
  chancesIn(
    values,
    names.map((name) => `${name} chance`),
  );

/** `read` gives the outcomes' titles and their chances. Rows left wholly blank do not count. */
export function outcomeRows(titles) {
  const { node, names } = rows(
    "outcome",
    titles?.length ? titles : ["", "", ""],
    (place) => `Outcome ${place}`,
    (value) => field("", "", { value, maxlength: 300 }),
  );
  function read(values) {
    const isUsed = (name) => (values[name] + values[`${name} chance`]).trim();
    const used = names().filter(isUsed);
    const needed = used.length < FEWEST ? names() : used;
    const blank = needed.find((name) => !values[name].trim());
    if (blank) throw invalid(blank, "needs a name");
    return { outcomes: used.map((name) => values[name].trim()), chances: chancesOf(values, used) };
  }
  return { node, read };
}

/** `read` gives the bounds between the ranges, and the ranges' chances. */
export function rangeRows() {
  function label(place, isLast, input) {
    input.readOnly = isLast;
    input.placeholder = isLast ? "Anything higher" : "";
    if (isLast) input.value = "";
    return isLast ? `Range ${place}` : `Range ${place} ends just under`;
  }
  // Not a decimal keypad, which may have no minus sign.
  const { node, names } = rows("range", ["", "", ""], label, () => field("", ""));
  function read(values) {
    const below = [];
    for (const name of names().slice(0, -1)) {
      const bound = decimalIn(values, name);
      if (bound === null) throw invalid(name, "what? Give a number, or remove the range");
      if (below.length && Number(bound) <= Number(below.at(-1)))
        throw invalid(name, `${typed(bound)}, but each range must end higher than the one before`);
      below.push(bound);
    }
    return { below, chances: chancesOf(values, names()) };
  }
  return { node, read };
}
