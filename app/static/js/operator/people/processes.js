// The exchange's processes on the health page: which answer, and which took another's place.

import { h } from "../../ui/dom.js";
import { actionButton } from "../../ui/form.js";
import { badge, card } from "../../ui/parts.js";
import { buttons, lead, table, text } from "../../ui/table.js";
import { capital, second, shortDay } from "../../words.js";
import { change } from "./writes.js";

const STATES = {
  running: ["Running", "yes"],
  silent: ["Not answering", "no"],
  stopped: ["Stopped", "plain"],
};

const when = (time) => `${shortDay(time)}, ${second(time)}`;

export function processesCard({ processes, leader }, onChanged) {
  const excuse = ({ processId }) =>
    change("DELETE", `/v1/processes/${processId}`, undefined, onChanged);
  const part = ({ kind, name, state }) =>
    kind === "matcher" && state === "running" && (name === leader ? " (leading)" : " (standby)");
  const columns = [
    lead("Process", (each) => [h("b", capital(each.kind), part(each)), h("p.hint", each.name)]),
    text("State", (each) => badge(...STATES[each.state])),
    text("Since", (each) => when(each.state === "running" ? each.startedAt : each.lastSeenAt)),
    buttons(
      (each) =>
        each.state === "silent" && actionButton("It was ended on purpose", () => excuse(each)),
    ),
  ];
  const inOrder = processes.toSorted((a, b) => a.kind.localeCompare(b.kind));
  const keyOf = (each) => each.processId;
  return card("Processes", table(columns, inOrder, { keyOf, whenEmpty: "None has answered yet." }));
}

const RESTARTS = [
  lead("What", ({ type, kind, name, previous }) => [
    h("b", type === "failover" ? "Another matcher took the lead" : `${capital(kind)} restarted`),
    h("p.hint", `${name}, in place of ${previous}`),
  ]),
  text("Cause", ({ planned }) => (planned ? "Stopped on purpose" : badge("Died or hung", "warn"))),
  text("When", (each) => when(each.time)),
];

export const restartsCard = ({ restarts }) =>
  card("Restarts", table(RESTARTS, restarts, { whenEmpty: "None in the last day." }));
