// Settling and correcting move cash, so they go ahead only for the preview that is on screen.

import { ignoreRefusal, Refusal } from "../../data/api.js";
import { ask, dangerButton } from "../../ui/dialog.js";
import { h, update } from "../../ui/dom.js";
import { checkbox, field, invalid, timeField, timeIn, valuesOf } from "../../ui/fields.js";
import { inPlainWords } from "../../ui/form.js";
import { empty, failure } from "../../ui/parts.js";
import { toast } from "../../ui/toast.js";
import { deadline } from "../../words.js";
import { namer } from "./people.js";
import { loadPreview, namedIn, previewOf } from "./preview.js";
import { current, resultName, resultsOf, standingResult, take } from "./question.js";
import { titleLine, yesValuesOf } from "./question.js";
import { resultFields } from "./result-fields.js";
import { closeNow, CLOSING } from "./running.js";

const OVERTAKEN = "It has already been settled. Go back to see how, and correct it if need be";
const LEFT_CLOSED = "Trading is now closed, and nobody is paid until it is settled";

const isTrading = ({ status }) => status !== "closed" && status !== "settled";
const hasResult = (question, { yesValues }) =>
  Boolean(yesValuesOf(question)?.every((value, index) => value === yesValues[index]));

function standing(question) {
  const [first] = resultsOf(question) ?? [];
  if (!first) return "";
  const name = standingResult(question);
  return first.payAt
    ? `Announced as ${name}, to be paid ${deadline(first.payAt)}. This takes its place.`
    : `Settled as ${name}. A correction moves cash as if the new result had stood from the first.`;
}

function payTimeIn(values) {
  const payAt = timeIn(values, "payAt") ?? undefined;
  if (new Date(payAt) <= Date.now())
    throw invalid("payAt", "must be in the future. Leave it empty to pay now");
  return payAt;
}

/** Corrects the question if it has settled. */
export function settle(question, onDone) {
  const isCorrection = question.status === "settled";
  const [result, names] = [resultFields(question), namer()];
  const state = h("p.note");
  const prompt = () => empty("Give the result to see who gains and who loses.");
  const panel = h("div.stack", { "aria-live": "polite" }, prompt());
  const closing = checkbox(`Close it now. ${CLOSING}`, "closesNow");
  const button = dangerButton();
  button.classList.add("wordy");
  let [turn, shown, status, isLeftClosed] = [0, null, question.status, false];

  function nameButton() {
    state.textContent = standing(question) || (isLeftClosed ? `${LEFT_CLOSED}.` : "");
    state.hidden = !state.textContent;
    closing.hidden = !isTrading({ status });
    const verb = isCorrection ? "Correct" : button.form?.payAt.value ? "Announce" : "Settle";
    const act = closing.hidden ? verb : `Close and ${verb.toLowerCase()}`;
    const name = shown && resultName(question, shown.yesValues);
    button.textContent = shown ? `${act} ${isCorrection ? "to" : "as"} ${name}` : `${verb}…`;
  }

  async function showPreview() {
    const [own, { form }] = [++turn, button];
    shown = null;
    nameButton();
    let asked;
    try {
      asked = result.read(valuesOf(form));
      update(panel, asked ? empty("Loading…") : prompt());
      if (!asked) return;
      const preview = await loadPreview(question, asked);
      await names.learn(namedIn(preview));
      if (own !== turn) return;
      shown = preview;
      update(panel, previewOf(preview, names.of));
      nameButton();
    } catch (error) {
      ignoreRefusal(error);
      if (own !== turn) return;
      const message =
        error.code === "ALREADY_SETTLED" ? `${OVERTAKEN}.` : inPlainWords(error, form);
      const mayPass = asked && !["INVALID", "ALREADY_SETTLED"].includes(error.code);
      update(panel, mayPass ? failure({ message }, showPreview) : h("p.note.warn", message));
    }
  }

  /** Shows what overtook the preview, and returns the refusal that tells of it. */
  async function explain(error) {
    if (["ALREADY_SETTLED", "MARKET_NOT_CLOSED"].includes(error.code)) isLeftClosed = false;
    nameButton();
    if (error.code === "ALREADY_SETTLED") return new Refusal({ message: OVERTAKEN });
    if (error.code === "MARKET_NOT_CLOSED") {
      [status, button.form.closesNow.checked] = ["open", false];
      nameButton();
      return new Refusal({ message: "Someone has reopened it, so nothing was paid" });
    }
    if (error.code !== "CHANGED") return error;
    await showPreview();
    panel.scrollIntoView({ block: "nearest" });
    const paid = isLeftClosed ? "nothing was paid, but trading is now closed" : "nothing was paid";
    const message = `The amounts changed, so ${paid}. Check the new ones, and confirm again`;
    return new Refusal({ message });
  }

  /** The preview's token covers the amounts, but not a result that another operator announced. */
  async function requireSameResult(now) {
    if (standing(now) === standing(question)) return;
    if (now.status === "settled" && !isCorrection) throw await explain({ code: "ALREADY_SETTLED" });
    question = now;
    await showPreview();
    const news = resultsOf(now) ? `is now ${standingResult(now)}` : "was withdrawn";
    throw new Refusal({
      message: `Nothing was done, because the result ${news}. Confirm again to go ahead with yours`,
    });
  }

  async function send(values) {
    const preview = shown;
    if (!preview) throw new Refusal({ message: "Give the result and check its preview first" });
    const [payAt, note] = [payTimeIn(values), values.note.trim() || undefined];
    const latest = await current(question);
    if (isCorrection && hasResult(latest, preview))
      throw new Refusal({ message: "That is the result that it already has" });
    const isDone = (now) =>
      hasResult(now, preview) &&
      (now.status === "settled" || Date.parse(resultsOf(now)[0].payAt) === Date.parse(payAt));
    if (isDone(latest)) return done(preview, latest.status === "settled" ? undefined : payAt);
    await requireSameResult(latest);
    if (isTrading({ status }) && !values.closesNow)
      throw new Refusal({
        message: "It has not closed yet. Tick “Close it now” to go on",
        fields: { closesNow: [] },
      });
    try {
      if (isTrading({ status })) [status, isLeftClosed] = [(await closeNow(question)).status, true];
      const body = { ...preview.result, token: preview.token, note, payAt };
      await take(question, isCorrection ? "correct" : "settle", body, isDone);
    } catch (error) {
      onDone();
      throw await explain(error);
    }
    return done(preview, payAt);
  }

  function done(preview, payAt) {
    isLeftClosed = false;
    onDone();
    const name = resultName(question, preview.yesValues);
    if (payAt) return `Announced as ${name}. It will be paid ${deadline(payAt)}.`;
    return isCorrection ? `Corrected to ${name}.` : `Settled as ${name}. Everyone is paid.`;
  }

  const content = [
    titleLine(question),
    state,
    h("div", closing),
    h("div.stack", { oninput: showPreview }, result.node),
    panel,
    field(isCorrection ? "Reason" : "Note", "note", {
      tag: "textarea",
      rows: 2,
      maxlength: 1000,
      required: isCorrection,
      hint: `${isCorrection ? "" : "Optional. "}Everyone can read it.`,
    }),
    !isCorrection &&
      h(
        "details",
        { oninput: nameButton },
        h("summary", "Announce now, and pay later"),
        timeField("Time to pay", "payAt", null, "This leaves time to object."),
      ),
  ];
  nameButton();
  ask(isCorrection ? "Correct the result" : "Settle", content, button, send);
  button.closest("dialog").addEventListener("close", () => {
    if (isLeftClosed) toast(`${LEFT_CLOSED}. You can reopen it.`);
  });
}
