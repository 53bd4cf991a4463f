// What a market's page and an event's both say of their question.

import { marketsOf, termsOf } from "../data/events.js";
import { cash, sum } from "../money.js";
import { h, live } from "../ui/dom.js";
import { figures, linked, shown } from "../ui/parts.js";
import { count, deadline } from "../words.js";
import { eventAddress, fullTitle, REFUND, resultOf, statusBadge, timing } from "./labels.js";
import { mostFee } from "./quote.js";

const sourcesOf = (question) => [...new Set([question, ...marketsOf(question)])];

export const volumeOf = (question) => sum(marketsOf(question), ({ volume }) => BigInt(volume));

/** `read` is the `reading` of the question. */
export function header(read, signal) {
  const question = read.value;
  return live(h("header.stack"), [read, ...sourcesOf(question)], signal, () => {
    const { tags, proposedBy, proposerName } = termsOf(question);
    return shown(read, () => [
      h("h1", fullTitle(question)),
      h(
        "p.meta",
        statusBadge(termsOf(question)),
        h("span", timing(question)),
        h("span", `${count(volumeOf(question))} traded`),
        proposedBy && h("span", `Proposed by ${proposerName || proposedBy}`),
        tags.length > 0 && h("span.tags", tags.map(tagLink)),
      ),
      question.event &&
        h(
          "p",
          "This is one of several outcomes. ",
          h("a", { href: eventAddress(question.event) }, "See them all"),
        ),
    ]);
  });
}

const tagLink = (tag) => [h("a", { href: `#/?${new URLSearchParams({ tag })}` }, `#${tag}`), " "];

const prose = (label, text) => text && h("p.prose", label && h("b", `${label}: `), linked(text));

/** The result, once it is announced or paid, with its reason and any corrections. */
export function resultCard(question, signal) {
  const card = h("section.card.stack", { "aria-label": "Result" });
  return live(card, sourcesOf(question), signal, () => {
    const { status, pending, note, refunded, settledAt, corrections } = termsOf(question);
    card.hidden = status !== "settled" && !pending;
    if (card.hidden) return null;
    if (pending) {
      return [
        h("h2", `Announced: ${resultOf(question, (market) => market.pending ?? {})}`),
        h("p", `Holders will be paid ${deadline(pending.payAt)}. Until then, it can be changed.`),
        prose("Why", pending.note),
      ];
    }
    return [
      h("h2", `Result: ${resultOf(question)}`),
      refunded && h("p", REFUND),
      prose("Why", note),
      settledAt && h("p.hint", `Settled ${deadline(settledAt)}`),
      corrections.map((_, index) => correction(question, index)).reverse(),
    ];
  });
}

function correction(question, index) {
  const of = (market) => market.corrections[index];
  const { time, note, previous } = of(termsOf(question));
  const [was, became] = [(market) => of(market)?.previous ?? {}, (market) => of(market) ?? {}];
  return h(
    "div.note.warn",
    h(
      "p",
      h("b", `Corrected from ${resultOf(question, was)} to ${resultOf(question, became)}`),
      `, ${deadline(time)}`,
    ),
    note !== termsOf(question).note && prose("Why", note),
    prose("The reason before", previous.note),
  );
}

export function rulesCard(question, signal) {
  const card = h("section.card.stack", { "aria-label": "Rules" });
  return live(card, sourcesOf(question), signal, () => {
    const { payout, tick, feeRate, maxExposure, opensAt, closesAt } = termsOf(question);
    return [
      h("h2", "Rules"),
      prose(null, question.description),
      prose("Decided by", question.resolutionSource),
      question.markets && h("p", "Exactly one of the outcomes will happen."),
      figures("facts", [
        ["A winning contract pays", cash(payout)],
        ["Price step", cash(tick)],
        ["Fee on a contract", feeRate ? `At most ${cash(mostFee(termsOf(question)))}` : "None"],
        maxExposure && ["Most that one person may stake", cash(maxExposure)],
        !question.markets && ["Contracts held", count(question.openInterest)],
        opensAt && ["Opens", deadline(opensAt)],
        closesAt && ["Closes", deadline(closesAt)],
      ]),
      maxExposure &&
        h(
          "p.hint",
          "Your stake is what your contracts cost, plus your open orders to buy. You can always sell.",
        ),
    ];
  });
}
