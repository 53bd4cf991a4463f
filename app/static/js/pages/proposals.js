// Suggesting a question to the operators, and what they answered.

import { postOnce } from "../data/once.js";
import { me } from "../data/session.js";
import { eventAddress, marketAddress } from "../market/labels.js";
import { askToRemove, postList } from "../people/posts.js";
import { h } from "../ui/dom.js";
import { choice, field, invalid, timeField, timeIn, valuesOf } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { badge, card, empty, heading, linked } from "../ui/parts.js";
import { kept } from "../ui/place.js";
import { day, deadline } from "../words.js";

const PATH = "/v1/proposals";
const KINDS = { market: "Yes or no", event: "Several outcomes" };
const ANSWERS = {
  open: ["Waiting", "warn"],
  accepted: ["Accepted", "yes"],
  declined: ["Declined", "no"],
};

const partsOf = (text, separator) =>
  text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);

export function proposalsPage({ signal }) {
  const whenEmpty = "What you propose shows here, with its answer.";
  // Without the id, an operator would get everyone's.
  const list = postList(PATH, proposalItem, whenEmpty, { query: { userId: me.userId }, signal });
  return [
    heading("Propose a question"),
    h("p.muted", "If an operator accepts it, it opens for bets with your name on it."),
    h(
      "div.halves.uneven",
      card(
        "New proposal",
        me.suspended ? empty("You cannot propose while you are suspended.") : proposalForm(list),
      ),
      card("Your proposals", list.node),
    ),
  ];
}

function proposalForm(list) {
  const draft = kept("proposal", { kind: "market" });
  const text = (label, name, options) => field(label, name, { value: draft[name], ...options });
  const outcomes = text("Outcomes", "outcomes", {
    tag: "textarea",
    rows: 4,
    hint: "One on each line. Exactly one must come true, so add “Other” if need be.",
  });
  const showKind = (kind) => (outcomes.hidden = kind !== "event");
  showKind(draft.kind);
  const fields = [
    text("Question", "title", { required: true, maxlength: 300 }),
    choice("Kind of answer", "kind", KINDS, { value: draft.kind, onPick: showKind }),
    outcomes,
    text("Rules", "description", {
      tag: "textarea",
      rows: 3,
      maxlength: 5000,
      hint: "Optional. Say exactly what counts, so that nobody can argue afterwards.",
    }),
    text("Decided by", "resolutionSource", {
      maxlength: 1000,
      hint: "Optional. Who or what will give the answer.",
    }),
    timeField("Betting closes", "closesAt", draft.closesAt),
    text("Tags", "tags", { hint: "Optional, with commas between." }),
  ];
  const element = form(fields, "Propose", async (values) => {
    await postOnce(PATH, "clientId", proposalIn(values));
    for (const input of element.querySelectorAll(".field :is(input, textarea)")) input.value = "";
    keepDraft();
    await list.reload();
    return "Sent. The answer will show under “Your proposals”.";
  });
  const keepDraft = () => Object.assign(draft, valuesOf(element));
  element.addEventListener("input", keepDraft);
  return element;
}

function proposalIn(values) {
  const outcomes = values.kind === "event" ? partsOf(values.outcomes, "\n") : undefined;
  if (outcomes?.length < 2) throw invalid("outcomes", "must be at least two, one on each line");
  return {
    title: values.title.trim(),
    outcomes,
    description: values.description.trim() || undefined,
    resolutionSource: values.resolutionSource.trim() || undefined,
    closesAt: timeIn(values, "closesAt") ?? undefined,
    tags: partsOf(values.tags, ","),
  };
}

function proposalItem(proposal, list) {
  const { proposalId, title, status, outcomes, reason, market, event, closesAt } = proposal;
  const href = event ? eventAddress(event) : market && marketAddress(market);
  const remove = () => askToRemove("proposal", title, `${PATH}/${proposalId}`, list);
  return h(
    "li",
    { "data-key": proposalId },
    h("p", href ? h("a", { href }, h("b", title)) : h("b", title)),
    outcomes.length > 0 && h("p.muted", outcomes.join(" · ")),
    h(
      "div.heading",
      h(
        "p.hint",
        badge(...ANSWERS[status]),
        ` Proposed ${day(proposal.createdAt)}`,
        status === "open" && closesAt && `, to close ${deadline(closesAt)}`,
      ),
      status !== "accepted" && actionButton("Remove", remove, { look: "link" }),
    ),
    reason && h("p.note.prose", linked(reason)),
  );
}
