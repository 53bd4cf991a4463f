// Controls that narrow a list.

import { h, live, update } from "../ui/dom.js";
import { field, localTime, select } from "../ui/fields.js";

/** A drop-down list of the pairs that `options` gives, which may change with `sources`. */
export function liveSelect(label, options, { value = "", onPick, sources, signal }) {
  const onchange = ({ target }) => onPick((value = target.value));
  const element = select(label, label, [], { onchange });
  live(element.querySelector("select"), sources, signal, () => {
    const texts = new Map(options());
    if (!texts.has(value)) texts.set(value, value);
    return [...texts].map(([own, text]) =>
      h("option", { value: own, selected: own === value, "data-key": own }, text),
    );
  });
  return element;
}

function startOfDay(day, daysLater) {
  if (!day) return null;
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return time.toISOString();
}

/** A first and a last day in the browser's zone, which `onPick` gets as the API's `from` and `to`. */
export function periodFields(labels, { from, to }, onPick) {
  const range = { type: "date", min: "2000-01-01", max: "2199-12-30", onchange };
  const fields = [from, to && new Date(to) - 1].map((time, index) =>
    field(labels[index], "day", { ...range, value: localTime(time).slice(0, 10) }),
  );
  const [first, last] = fields.map((each) => each.querySelector("input"));
  const problem = h("div.problem", { role: "status" });

  function onchange() {
    const period = { from: startOfDay(first.value, 0), to: startOfDay(last.value, 1) };
    const isBackwards = period.from && period.to && period.from >= period.to;
    const words =
      !first.validity.valid || !last.validity.valid
        ? "Give whole dates, from the year 2000 on."
        : isBackwards && "The last day is before the first.";
    update(problem, words && h("p.note.warn", `${words} These dates are not applied.`));
    if (!words) onPick(period);
  }
  return [fields, problem];
}
