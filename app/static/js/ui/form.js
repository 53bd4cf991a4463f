// Fields, and forms and buttons that send one request at a time and say why it was refused.

import { Refusal } from "../data/api.js";
import { h, update } from "./dom.js";
import { toast } from "./toast.js";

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

export function searchBox(label, onSearch) {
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
    oninput,
  });
}

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

/** A refusal of one field, worded as the API words its own. */
export const invalid = (name, problem) =>
  new Refusal({ message: `${name} ${problem}`, fields: { [name]: [problem] } });

const busy = new WeakSet();

// The button is not disabled meanwhile, since that would take the keyboard's focus from it.
async function whileBusy(button, work, onRefusal) {
  if (busy.has(button)) return;
  busy.add(button);
  button.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    onRefusal(error);
  } finally {
    busy.delete(button);
    button.ariaDisabled = null;
  }
}

export function actionButton(text, work, { look = "small", label } = {}) {
  const onclick = (event) =>
    whileBusy(event.currentTarget, work, (error) => toast(error.message, "bad"));
  return h(`button.button.${look}`, { type: "button", "aria-label": label, onclick }, text);
}

/** `send` gets the values and the form, and may return words to show. `submit` is a label or a button. */
export function form(content, submit, send, ...otherButtons) {
  const button = submit instanceof Node ? submit : h("button.button.primary", submit);
  const outcome = h("div.outcome", { "aria-live": "polite" });
  const element = h("form.stack", content, h("div.actions", button, otherButtons), outcome);

  function refuse(error) {
    const input = element.elements[error.field];
    const label = input?.labels?.[0]?.textContent;
    const words = label
      ? error.message.replace(new RegExp(`^${error.field}`, "i"), label)
      : error.message;
    update(outcome, h("p.note.bad", { role: "alert" }, words));
    if (label) {
      input.ariaInvalid = "true";
      input.focus();
    }
  }
  async function run() {
    update(outcome);
    const words = await send(valuesOf(element), element);
    if (typeof words === "string") update(outcome, h("p.note.good", words));
  }
  element.addEventListener("input", ({ target }) => {
    target.ariaInvalid = null;
    update(outcome);
  });
  element.onsubmit = (event) => {
    event.preventDefault();
    whileBusy(button, run, refuse);
  };
  return element;
}

/**
 * An answer can come between the two clicks of a double click, and the second would then send a
 * new request, or land on the button of the next row.
 */
export function ignoreSecondClicks() {
  const ignore = (event) => {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true });
}
