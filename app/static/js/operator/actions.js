import { h } from "../ui/dom.js";
import { pagedTable } from "../ui/paged.js";
import { lead, text, time } from "../ui/table.js";
import { moment, spelledOut } from "../words.js";
import { operatorHeading } from "./frame.js";

const NAMES = { ON_RAMP: "Deposit", OFF_RAMP: "Withdrawal", REVOKE_KEYS: "Revoke all keys" };

const shown = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

function details({ detail }) {
  return Object.entries(detail)
    .filter(([, value]) => value !== null && value !== "")
    .map(([name, value]) => {
      const isTime = name.endsWith("Ms");
      const label = spelledOut(isTime ? name.slice(0, -2) : name);
      return [
        h("span.detail", h("span.muted", `${label} `), isTime ? moment(value) : shown(value)),
        " ",
      ];
    });
}

export function actionsPage({ signal }) {
  const columns = [
    {
      ...lead("Action", ({ type }) => h("b", NAMES[type] ?? spelledOut(type))),
      look: "lead.brief",
    },
    { ...text("Details", details), look: "long" },
    text("By", ({ operator }) => (operator === "(operator)" ? "Operator's key" : operator)),
    time("Time", "time"),
  ];
  const { node } = pagedTable({
    path: "/v1/operator-actions",
    columns,
    whenEmpty: "No operator has acted yet.",
    signal,
  });
  return [operatorHeading("actions", "Record of actions"), h("section.card", node)];
}
