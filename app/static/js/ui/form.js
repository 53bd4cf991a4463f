// Forms and buttons that send one request at a time, and say why it was refused.

import { Refusal } from "../data/api.js";
import { connection } from "../data/stream.js";
import { capital, spelledOut } from "../words.js";
import { h, update } from "./dom.js";
import { valuesOf } from "./fields.js";
import { toast } from "./toast.js";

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
    whileBusy(event.currentTarget, work, (error) => toast(inPlainWords(error), "bad"));
  return h(`button.button.${look}`, { type: "button", "aria-label": label, onclick }, text);
}

const API_NAME = /\b[a-z]+(?:[A-Z][a-z]+)+\b/g;
const KNOWN_NAMES = /(Id|At|Rate|Value|Values|Cost|Exposure|Source|Password|Only|Force)$/;

/** A refusal's message, with the form's labels in place of the API's names for fields. */
export function inPlainWords({ message, field }, element) {
  const labelOf = (name) => element?.elements[name]?.labels?.[0]?.textContent;
  const plain = (name) => labelOf(name) ?? (KNOWN_NAMES.test(name) && spelledOut(name));
  const opening = field && message.toLowerCase().startsWith(field.toLowerCase());
  const rest = message
    .slice(opening ? field.length : 0)
    .replace(API_NAME, (name) => (plain(name) || "").toLowerCase() || name);
  return capital(opening ? (labelOf(field) ?? spelledOut(field)) + rest : rest);
}

/**
 * `send` gets the values and the form, and may return words to show. `submit` is a label or a
 * button; one that looks dangerous must itself be pressed, since Enter in a field does nothing.
 * What was said goes at the next edit, or on `form.say()`, which can also say something else.
 */
export function form(content, submit, send, ...otherButtons) {
  const button = submit instanceof Node ? submit : h("button.button.primary", submit);
  const outcome = h("div.outcome", { "aria-live": "polite" });
  const foot = h("div.foot.stack", outcome, h("div.actions", button, otherButtons));
  const element = h("form.stack", content, foot);
  let saying = new AbortController();

  // An answer can come after the person has closed the dialog or gone to another page.
  element.isLeft = () => !element.isConnected || Boolean(element.closest("[inert]"));
  element.say = (words, tone = "good") => {
    saying.abort();
    saying = new AbortController();
    update(outcome, words && h(`p.note.${tone}`, { role: tone === "bad" && "alert" }, words));
    if (!words) return;
    if (element.isLeft()) toast(words, tone === "good" ? "plain" : "bad");
    else foot.scrollIntoView({ block: "nearest" });
  };
  function refuse(error) {
    const input = element.elements[error.field];
    if (input?.labels?.length) {
      input.ariaInvalid = "true";
      input.closest("details")?.setAttribute("open", "");
      input.focus();
    }
    element.say(inPlainWords(error, element), "bad");
    if (error.code === "UNAVAILABLE")
      connection.watch(() => connection.state === "live" && element.say(), saying.signal);
  }
  async function run() {
    element.say();
    const words = await send(valuesOf(element), element);
    if (typeof words === "string") element.say(words);
  }
  element.addEventListener("input", () => {
    for (const input of element.querySelectorAll("[aria-invalid]")) input.ariaInvalid = null;
    element.say();
  });
  element.addEventListener("keydown", (event) => {
    const isImplicit = event.key === "Enter" && event.target.matches("input, select");
    if (isImplicit && button.matches(".danger")) event.preventDefault();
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
