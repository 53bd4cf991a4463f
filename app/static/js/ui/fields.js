// The fields of forms, and how what is typed in them is read.

import { Refusal } from "../data/api.js";
import { parse } from "../money.js";
import { read } from "../numbers.js";
import { h } from "./dom.js";

let lastId = 0;

export function field(label, name, { hint, tag = "input", value = "", ...attributes } = {}) {
  const id = `field-${++lastId}`;
  const described = { "aria-describedby": hint && `${id}-hint` };
  const input = h(tag, { id, name, autocomplete: "off", ...described, ...attributes });
  input.defaultValue = value;
  return h(
    "div.field",
    h("label", { for: id }, label),
    input,
    hint && h("p.hint", { id: `${id}-hint` }, hint),
  );
}

export const decimalField = (label, name, options) =>
  field(label, name, { inputmode: "decimal", ...options });

export const userIdField = (options) =>
  field("Username", "userId", {
    required: true,
    maxlength: 64,
    autocapitalize: "none",
    ...options,
  });

export const newUserIdField = () =>
  userIdField({ autocomplete: "username", hint: "Letters, digits and . _ - @ + '" });

export const newPasswordField = (label, options) =>
  field(label, "password", {
    type: "password",
    required: true,
    minlength: 8,
    autocomplete: "new-password",
    hint: "At least 8 characters.",
    ...options,
  });

/** Radio buttons that look like one switch. `options` maps each value to its label. */
export function choice(
  label,
  name,
  options,
  { value = Object.keys(options)[0], onPick, look = "switch" } = {},
) {
  return h(
    `div.choice.${look}`,
    { role: "radiogroup", "aria-label": label, onchange: (event) => onPick?.(event.target.value) },
    Object.entries(options).map(([option, text]) =>
      h(
        "label",
        h("input", { type: "radio", name, value: option, checked: option === value }),
        h("span", text),
      ),
    ),
  );
}

/** A drop-down list. `options` are pairs of a value and its label. */
export function select(label, name, options, { value = "", ...attributes } = {}) {
  const element = field(label, name, { tag: "select", ...attributes });
  const option = ([own, text]) => h("option", { value: own, selected: own === value }, text);
  element.querySelector("select").append(...options.map(option));
  return element;
}

/** Its value is "on" if it is ticked, and missing if not. */
export const checkbox = (label, name, attributes) =>
  h("label.check", h("input", { type: "checkbox", name, ...attributes }), h("span", label));

export function searchBox(label, onSearch, value = "") {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => onSearch(target.value.trim()), 200);
  };
  return h("input.search", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    maxlength: 64,
    value,
    oninput,
  });
}

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

/** A refusal of one field, worded as the API words its own. */
export const invalid = (name, problem) =>
  new Refusal({ message: `${name} ${problem}`, fields: { [name]: [problem] } });

/** The number in a field as the API spells it, or null if the field is empty. */
export function decimalIn(values, name) {
  if (!values[name]?.trim()) return null;
  const { decimal, problem } = read(values[name]);
  if (problem) throw invalid(name, problem);
  return decimal;
}

/** The cash in a field that must have some. */
export function cashIn(values, name) {
  const amount = parse(decimalIn(values, name));
  if (!(amount > 0n)) throw invalid(name, "must be above 0, with at most 4 decimal places");
  return amount;
}

/** As a datetime-local input spells it: in the browser's zone, to the minute. */
export function localTime(time) {
  if (!time) return "";
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll("_", " ");

export const timeField = (label, name, time, hint = "Optional.") =>
  field(label, name, {
    type: "datetime-local",
    value: localTime(time),
    max: "2200-01-01T00:00",
    hint: `${hint} In your time zone, ${ZONE}.`,
  });

/** The time in a field as the API spells it, or null if the field is empty. */
export function timeIn(values, name) {
  if (!values[name]) return null;
  const time = new Date(values[name]);
  if (localTime(time) !== values[name])
    throw invalid(name, "is in the hour that the clocks skip that night; pick another time");
  return time.toISOString();
}
