// The dialog that makes a market or an event, from nothing or from a proposal.

import { ignoreRefusal } from "../../data/api.js";
import { exchange } from "../../data/session.js";
import { editable, parse } from "../../money.js";
import { typed } from "../../numbers.js";
import { ask } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { choice, decimalField, decimalIn, field, valuesOf } from "../../ui/fields.js";
import { creator, suggestIds } from "./create-once.js";
import { outcomeRows, rangeRows } from "./outcome-rows.js";
import { amountIn, amountSoFar, chanceIn, detailFields, mostLost } from "./terms.js";
import { termField, TERMS } from "./terms.js";

const KINDS = { market: "Yes or no", outcomes: "One of several", ranges: "A number" };
const NO_HOUSE = "With no subsidy, nobody can bet until someone else offers the other side.";

/** A starting balance's worth lets a tenth of that balance move even odds by three points. */
function usualSubsidy() {
  const balance = parse(exchange.startingBalance);
  return balance >= parse("100") ? balance : parse("1000");
}

const houseWords = (subsidy) =>
  subsidy ? `The subsidy funds a house that takes everyone's bets. ${mostLost(subsidy)}` : NO_HOUSE;

const rareTerms = (id) =>
  h(
    "details",
    h("summary", "More terms: opening time, id, payout, step and fee"),
    h(
      "div.stack",
      termField("opensAt", {}),
      id,
      h(
        "div.pair",
        decimalField("Payout", "payout", { value: "10" }),
        decimalField("Price step", "tick", { value: typed("0.1") }),
        decimalField("Fee rate", "feeRate", { value: "0" }),
      ),
      h(
        "p.hint",
        `The payout is what a winning contract pays. The fee rate is from 0 to ${typed("0.25")}. `,
        "These three and the id can never change.",
      ),
    ),
  );

function termsIn(values) {
  const isNone = Number(decimalIn(values, "subsidy")) === 0;
  const terms = {
    ...Object.fromEntries(Object.keys(TERMS).map((name) => [name, TERMS[name].read(values, name)])),
    subsidy: isNone ? null : amountIn(values, "subsidy"),
    chance: values.kind === "market" ? chanceIn(values, "chance") : null,
    payout: amountIn(values, "payout"),
    tick: amountIn(values, "tick"),
    feeRate: decimalIn(values, "feeRate"),
  };
  return Object.fromEntries(Object.entries(terms).filter(([, value]) => value != null));
}

/** Enter after an outcome would make the event, to which no other could then be added. */
function onkeydown(event) {
  if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
}

export function createQuestion(onCreated, proposal) {
  const draft = proposal ?? {};
  const lists = { outcomes: outcomeRows(draft.outcomes), ranges: rangeRows() };
  const chance = decimalField("Opening chance %", "chance", { value: "50" });
  const house = h("p.note.info");
  const id = field("Id", "market", {
    maxlength: 64,
    autocapitalize: "none",
    hint: "Used in links. If you leave it empty, it is made from the question.",
  });

  function show(kind, subsidy) {
    for (const [name, { node }] of Object.entries(lists)) node.hidden = name !== kind;
    chance.hidden = kind !== "market";
    house.textContent = houseWords(subsidy);
  }
  function oninput({ target }) {
    const values = valuesOf(target.closest("form"));
    show(values.kind, amountSoFar(values, "subsidy"));
    house.hidden = !amountSoFar(values, "subsidy") && !/^[\s0.,]*$/.test(values.subsidy);
  }
  async function onchange({ target: { name, value } }) {
    if (name !== "title" || !value.trim()) return;
    const ids = await suggestIds({ title: value.trim() }).catch(ignoreRefusal);
    id.querySelector("input").placeholder = ids?.id ?? "";
  }

  const kind = draft.outcomes?.length ? "outcomes" : "market";
  show(kind, usualSubsidy());
  const content = h(
    "div.stack",
    { oninput, onchange, onkeydown },
    proposal && h("p.muted", `Proposed by ${proposal.name || proposal.userId}, who is credited.`),
    termField("title", draft),
    choice("Kind of answer", "kind", KINDS, { value: kind }),
    Object.values(lists).map((list) => list.node),
    h(
      "div.pair",
      decimalField("Subsidy", "subsidy", { value: editable(usualSubsidy(), 0) }),
      chance,
    ),
    house,
    detailFields(draft),
    rareTerms(id),
  );
  const create = creator(proposal);
  const [title, submit] = proposal
    ? ["Accept this proposal", "Accept and create"]
    : ["New question", "Create question"];
  ask(title, content, submit, async (values) => {
    const listed = lists[values.kind]?.read(values) ?? {};
    const words = await create(termsIn(values), values.market.trim() || undefined, listed);
    onCreated();
    return words;
  });
}
