// What heads the operator's list: whether the exchange is paused, and what waits to be done.

import { get, request } from "../../data/api.js";
import { reading } from "../../data/reading.js";
import { me } from "../../data/session.js";
import { ask, dangerButton } from "../../ui/dialog.js";
import { h, live } from "../../ui/dom.js";
import { actionButton } from "../../ui/form.js";
import { card } from "../../ui/parts.js";
import { deadline, plural } from "../../words.js";
import { inDoubt, resultsOf } from "./question.js";

const MOST_COUNTED = 200;
const STATUS = "/v1/exchange/status";

async function setPaused(paused) {
  try {
    await request("POST", `/v1/exchange/${paused ? "pause" : "resume"}`);
  } catch (error) {
    if (!error.mayHaveRun) throw error;
    const now = await get(STATUS).catch(() => null);
    if (now?.paused !== paused) throw inDoubt(now);
  }
}

/** `changes` is a source that changes whenever the operator has done something. */
export function exchangeSwitch(changes, signal) {
  const state = reading(() => get(STATUS), { signal, on: [changes], everyMs: 4000 });
  const set = (paused) => setPaused(paused).then(() => changes.change());
  const pause = () =>
    ask(
      "Pause all trading?",
      h(
        "p",
        "Nobody can bet until you resume. People can still cancel orders, and you can settle.",
      ),
      dangerButton("Pause all trading"),
      () => set(true),
    );
  return live(h("div", { role: "status" }), [state], signal, () => {
    const { value, error } = state;
    if (error) return h("p.note.warn", `Whether trading is paused is not known. ${error.message}`);
    if (!value) return h("div.notice", h("p.muted", "Loading…"));
    return value.paused
      ? h(
          "div.notice.note.warn",
          h("p", `All trading has been paused since ${deadline(value.pausedAt)}.`),
          actionButton("Resume trading", () => set(false)),
        )
      : h("div.notice", h("p.muted", "The exchange is open."), actionButton("Pause all", pause));
  });
}

async function loadWaiting() {
  const [proposals, closed] = await Promise.all([
    get("/v1/proposals", { status: "open", limit: MOST_COUNTED }),
    get("/v1/questions", { status: "closed", limit: MOST_COUNTED }),
  ]);
  const undecided = closed.items.filter(({ market, event }) => !resultsOf(market ?? event));
  return {
    proposals: [proposals.items.length, proposals.next],
    closed: [undecided.length, closed.next],
  };
}

function waitingLine([number, hasMore], noun, what, action) {
  const words = `${hasMore ? "At least " : ""}${plural(number, noun)} ${number === 1 ? "is" : "are"}`;
  return number > 0 && h("div.notice.note.info", h("p", `${words} waiting for ${what}.`), action);
}

export function waiting(changes, showClosed, signal) {
  const state = reading(loadWaiting, { signal, on: [changes] });
  const review = () => h("a.button.small", { href: "#/operator/proposals" }, "Review");
  return live(h("div.halves.notices"), [state], signal, () =>
    state.error
      ? h("p.note.warn", "Whether proposals or results are waiting is not known just now.")
      : state.value && [
          waitingLine(state.value.proposals, "proposal", "an answer", review()),
          waitingLine(
            state.value.closed,
            "closed question",
            "a result",
            actionButton("Show", showClosed),
          ),
        ],
  );
}

let progress = [false, false, false];

async function hasFundedSomeone() {
  const { items, next } = await get("/v1/balances", { limit: 1000 });
  const isOther = ({ userId }) => userId !== me.userId && !userId.startsWith("(");
  return Boolean(next) || items.some((each) => isOther(each) && Number(each.balance) > 0);
}

/** A step that is done stays done, and is not asked about again. */
async function loadProgress() {
  const hasAny = async (status) =>
    (await get("/v1/markets", { status, limit: 1 })).items.length > 0;
  const checks = [hasAny, hasFundedSomeone, () => hasAny("settled")];
  return (progress = await Promise.all(checks.map((check, index) => progress[index] || check())));
}

export function firstSteps(changes, signal) {
  const state = reading(loadProgress, { signal, on: [changes] });
  const steps = () => [
    [h("b", "Make a question."), " Press “New question”. Its subsidy lets the first person bet."],
    [
      h("a", { href: "#/operator/invitations" }, h("b", "Invite people, and give them cash.")),
      " They need both before they can bet.",
    ],
    [h("b", "Settle it"), " once you know the answer, and the winners are paid."],
  ];
  const step = (words, index) =>
    h("li", words, state.value[index] && [" ", h("span.badge.good", "Done")]);
  return live(
    h("div.notices"),
    [state],
    signal,
    () => state.value?.includes(false) && card("First steps", h("ol.steps", steps().map(step))),
  );
}
