// Pausing, resuming, closing, reopening and subsidising a question.

import { Refusal } from "../../data/api.js";
import { postOnce } from "../../data/once.js";
import { cash, parse } from "../../money.js";
import { ask, dangerButton } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { decimalField, timeField, timeIn, valuesOf } from "../../ui/fields.js";
import { toast } from "../../ui/toast.js";
import { deadline } from "../../words.js";
import {
  current,
  isEvent,
  pathOf,
  resultsOf,
  standingResult,
  take,
  titleLine,
} from "./question.js";
import { amountIn, amountSoFar, chanceIn, chancesIn, mostLost } from "./terms.js";

export const CLOSING = "Trading stops and every open order is cancelled.";

const isHeld = (question) => question.status === "paused" && !question.pausedWithExchange;

export async function pause(question, onDone) {
  await take(question, "pause", {}, isHeld);
  onDone();
}

export async function resume(question, onDone) {
  const now = await take(question, "resume", {}, (each) => !isHeld(each));
  if (now.pausedWithExchange) toast("It will open when the whole exchange resumes.");
  onDone();
}

export const closeNow = (question) =>
  take(question, "close", {}, ({ status }) => status === "closed");

export const close = (question, onDone) =>
  ask(
    "Close this question?",
    [titleLine(question), h("p.muted", `${CLOSING} You can reopen it until it is settled.`)],
    dangerButton("Close question"),
    () => closeNow(question).then(onDone),
  );

export function reopen(question, onDone) {
  const announced = (each) => resultsOf(each) && standingResult(each);
  const isAhead = new Date(question.closesAt) > Date.now();
  const ifEmpty = isAhead ? `it closes ${deadline(question.closesAt)}` : "it has none";
  const content = [
    titleLine(question),
    announced(question) &&
      h("p.note.warn", `This withdraws the result that was announced: ${announced(question)}.`),
    timeField("New closing time", "closesAt", null, `If you leave it empty, ${ifEmpty}.`),
  ];
  ask("Reopen this question?", content, "Reopen question", async (values) => {
    const closesAt = timeIn(values, "closesAt") ?? undefined;
    const now = await current(question);
    if (announced(now) && announced(now) !== announced(question)) {
      question = now;
      const message = `A result has just been given: ${announced(now)}. Reopening withdraws it, unless it is paid`;
      throw new Refusal({ message });
    }
    await take(question, "resume", { closesAt }, ({ status }) => status !== "closed");
    onDone();
  });
}

function newChances({ markets }, values) {
  if (!markets) return { chance: chanceIn(values, "chance") };
  const chances = chancesIn(
    values,
    markets.map((_, index) => `chance ${index}`),
  );
  return chances && { chances: Object.fromEntries(markets.map((m, n) => [m.market, chances[n]])) };
}

export function subsidize(question, onDone) {
  const had = parse(question.subsidy ?? "0");
  const words = (added) =>
    had || added ? mostLost(had + parse(added ?? "0")) : "This question has no house yet.";
  const house = h("p.note.info", words(null));
  const oninput = ({ target }) =>
    (house.textContent = words(amountSoFar(valuesOf(target.form), "amount")));
  const content = [
    titleLine(question),
    decimalField("Amount to add", "amount", {
      required: true,
      hint: "The house takes everyone's bets. With more, each bet moves the chance less.",
      oninput,
    }),
    house,
    h(
      "details",
      h("summary", `Also move the ${isEvent(question) ? "chances" : "chance"}`),
      h(
        "div.stack",
        question.markets?.map(({ title }, index) =>
          decimalField(`${title} %`, `chance ${index}`),
        ) ?? decimalField("New chance %", "chance"),
        h("p.hint", "Moving uses up some of the subsidy, and can fill orders that are waiting."),
      ),
    ),
  ];
  ask("Add a subsidy", content, "Add subsidy", async (values) => {
    const body = { amount: amountIn(values, "amount"), ...newChances(question, values) };
    const { subsidy } = await postOnce(pathOf(question, "/subsidy"), "txnId", body);
    onDone();
    return `The subsidy is now ${cash(subsidy)} in all.`;
  });
}
