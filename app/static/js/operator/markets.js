// The operator's list of questions, with what can be done to each.

import { Refusal } from "../data/api.js";
import { chance } from "../data/markets.js";
import { Source } from "../data/source.js";
import { statusBadge } from "../market/labels.js";
import { cash, parse } from "../money.js";
import { h } from "../ui/dom.js";
import { choice, searchBox } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { paged } from "../ui/paged.js";
import { buttons, lead, number, table, text } from "../ui/table.js";
import { deadline, plural } from "../words.js";
import { operatorHeading } from "./frame.js";
import { createQuestion } from "./questions/create.js";
import { editQuestion } from "./questions/edit.js";
import { exchangeSwitch, firstSteps, waiting } from "./questions/notices.js";
import { addressOf, current, idOf, marketsOf, pathOf } from "./questions/question.js";
import { resultsOf, standingResult } from "./questions/question.js";
import { close, pause, reopen, resume, subsidize } from "./questions/running.js";
import { settle } from "./questions/settle.js";

const FILTERS = {
  "": "All",
  open: "Open",
  scheduled: "Upcoming",
  paused: "Paused",
  closed: "Closed",
  settled: "Settled",
};

const UNTIL_CLOSED = { Close: close, Settle: settle, Subsidy: subsidize, Edit: editQuestion };
const STEPS = {
  scheduled: UNTIL_CLOSED,
  open: { Pause: pause, ...UNTIL_CLOSED },
  paused: { Resume: resume, ...UNTIL_CLOSED },
  closed: { Reopen: reopen, Settle: settle, Edit: editQuestion },
  settled: { Correct: settle },
};

const stepsOf = (question) =>
  question.pausedWithExchange ? { "Keep paused": pause, ...UNTIL_CLOSED } : STEPS[question.status];

function timing(question) {
  const { status, opensAt, closesAt } = question;
  const [result] = resultsOf(question) ?? [];
  if (result?.payAt)
    return `Announced as ${standingResult(question)}, to be paid ${deadline(result.payAt)}`;
  if (result) return `Settled as ${standingResult(question)}`;
  if (status === "closed") return "Awaiting the result, and not paid yet";
  if (status === "scheduled") return `Opens ${deadline(opensAt)}`;
  return closesAt ? `Closes ${deadline(closesAt)}` : "No closing time";
}

/** For an event, that of the likeliest outcome. */
function leadingChance(question) {
  const priced = marketsOf(question).filter((market) => market.chance !== null);
  const [top] = priced.sort((one, other) => other.chance - one.chance);
  if (!top || question.status === "settled") return "–";
  const percent = chance({ ...top, payout: parse(top.payout) });
  return [percent, question.markets && h("p.hint.clipped", top.title)];
}

function summary(question) {
  const size = question.markets && plural(question.markets.length, "outcome");
  return [
    h("a.title", { href: addressOf(question) }, question.title),
    h("p.hint", [idOf(question), size, timing(question)].filter(Boolean).join(" · ")),
  ];
}

export function operatorMarketsPage({ signal }) {
  const changes = new Source();
  const onDone = () => changes.change();

  /** A row may be a few seconds old, and resuming what has closed since would reopen it. */
  async function start(listed, label) {
    const question = await current(listed);
    if (label in stepsOf(question)) return stepsOf(question)[label](question, onDone);
    onDone();
    throw new Refusal({ message: `Nothing was done: this question is now ${question.status}` });
  }
  const stepButton = (question, label) => {
    const button = actionButton(label, () => start(question, label));
    // So that a focused Pause stays focused as Resume, but Settle never turns into another button.
    button.dataset.key = /Pause|Resume/i.test(label) ? "pause" : label;
    return button;
  };
  const columns = [
    lead("Question", summary),
    text("Status", statusBadge),
    number("Chance", leadingChance),
    number("Subsidy", (question) => cash(question.subsidy)),
    buttons((question) => Object.keys(stepsOf(question)).map((name) => stepButton(question, name))),
  ];
  const view = (questions, { q, status }) =>
    table(columns, questions, {
      keyOf: (question) => pathOf(question),
      whenEmpty: q || status ? "No question matches." : "No questions yet.",
    });

  const list = paged("/v1/questions", {
    query: { status: "" },
    adopt: ({ market, event }) => market ?? event,
    view,
    signal,
    everyMs: 4000,
  });
  changes.watch(() => list.reload(), signal);
  const search = searchBox("Search questions", (q) => list.reload({ q }), list.query.q);
  const statuses = choice("Status", "status", FILTERS, {
    value: list.query.status,
    look: "chips",
    onPick: (status) => list.reload({ status }),
  });
  function showClosed() {
    search.value = "";
    statuses.querySelector("[value=closed]").checked = true;
    list.reload({ q: "", status: "closed" });
  }
  return [
    operatorHeading(
      "markets",
      "Run markets",
      actionButton("New question", () => createQuestion(onDone), { look: "primary" }),
    ),
    firstSteps(changes, signal),
    exchangeSwitch(changes, signal),
    waiting(changes, showClosed, signal),
    h("div.filters", search, statuses),
    h("section.card.questions", list.node),
  ];
}
