import { request } from "../../data/api.js";
import { ask } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { choice, field } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { paged } from "../../ui/paged.js";
import { badge, empty, linked } from "../../ui/parts.js";
import { deadline, moment } from "../../words.js";
import { operatorHeading } from "../frame.js";
import { createQuestion } from "./create.js";
import { addressOf, inDoubt, titleLine } from "./question.js";

const FILTERS = { open: "Waiting", accepted: "Accepted", declined: "Declined", "": "All" };
const TONES = { open: "info", accepted: "good" };

const decline = (proposal, onDone) =>
  ask(
    "Decline this proposal?",
    [
      titleLine(proposal),
      field("Reason", "reason", {
        tag: "textarea",
        rows: 2,
        maxlength: 1000,
        hint: "Its author can read this. You can still accept it later.",
      }),
    ],
    "Decline proposal",
    async ({ reason }) => {
      try {
        await request("POST", `/v1/proposals/${proposal.proposalId}/decline`, { reason });
      } catch (error) {
        throw error.mayHaveRun ? inDoubt(false) : error;
      } finally {
        onDone();
      }
      return "The proposal is declined.";
    },
  );

function proposalCard(proposal, onDone) {
  const { status, title, name, userId, closesAt } = proposal;
  const line = (label, text) => text && h("p.prose", h("span.muted", `${label}: `), linked(text));
  return h(
    "li.card.stack",
    { "data-key": proposal.proposalId },
    h("div.heading", h("h2", title), badge(FILTERS[status], TONES[status])),
    h("p.hint", `From ${name || userId}, ${moment(proposal.createdAt)}`),
    line("Outcomes", proposal.outcomes.join(" · ")),
    line("Rules", proposal.description),
    line("Decided by", proposal.resolutionSource),
    line("Closes", closesAt && deadline(closesAt)),
    line("Tags", proposal.tags.join(", ")),
    line("Declined because", proposal.reason),
    h(
      "div.actions",
      status === "accepted"
        ? h("a.button.small", { href: addressOf(proposal) }, "See the question")
        : actionButton("Accept", () => createQuestion(onDone, proposal), { look: "small.primary" }),
      status === "open" && actionButton("Decline", () => decline(proposal, onDone)),
    ),
  );
}

export function operatorProposalsPage({ signal }) {
  const view = (proposals, { status }) =>
    proposals.length
      ? h(
          "ul.stack.plain-list",
          proposals.map((proposal) => proposalCard(proposal, () => void list.reload())),
        )
      : empty(status === "open" ? "No proposal is waiting." : "There are none.");
  const list = paged("/v1/proposals", { query: { status: "open" }, view, signal });
  const filter = choice("Status", "status", FILTERS, {
    value: list.query.status,
    look: "chips",
    onPick: (status) => list.reload({ status }),
  });
  return [operatorHeading("proposals", "Proposals"), h("div.filters", filter), list.node];
}
