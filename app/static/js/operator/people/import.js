// Importing people from a CSV file. The exchange reads it, by the same code as the command line.

import { request } from "../../data/api.js";
import { h, update } from "../../ui/dom.js";
import {
  checkbox,
  decimalField,
  decimalIn,
  field,
  invalid,
  select,
  timeField,
  timeIn,
} from "../../ui/fields.js";
import { form } from "../../ui/form.js";
import { card } from "../../ui/parts.js";
import { operatorHeading } from "../frame.js";
import { doneCard, planCard, problemsCard } from "./import-results.js";
import { change } from "./writes.js";

const PATH = "/v1/imports/people";
const MOST_BYTES = 500_000;
const ENCODINGS = [
  ["utf-8", "CSV UTF-8"],
  ["cp1252", "Western Windows (Excel's plain CSV)"],
  ["utf-16", "UTF-16 (Excel's Unicode text)"],
  ["mac-roman", "Western Mac"],
];
const DECIMALS = [
  ["", "Ask if unclear"],
  ["point", "Point, as in 1,000.50"],
  ["comma", "Comma, as in 1.000,50"],
];

export function importPage() {
  const result = h("div.stack");
  function show(content) {
    result.replaceChildren(content);
    content.tabIndex = -1;
    content.focus({ preventScroll: true });
    content.scrollIntoView({ block: "start" });
  }
  async function check(values) {
    const body = await bodyOf(values);
    const plan = await request("POST", PATH, { ...body, dryRun: true });
    if (plan.problems.length) return show(problemsCard(plan));
    const run = async () => show(doneCard(await change("POST", PATH, body)));
    show(planCard(plan, run));
  }
  const element = form(fields(), "Check the file", check);
  // What was checked is no longer what the form says. Links that were made stay until replaced.
  element.addEventListener("input", () => result.querySelector(".links") || update(result));
  return [operatorHeading("invitations", "Import people"), card("The file", element), result];
}

const fields = () => [
  h(
    "div.halves",
    field("CSV file", "file", {
      type: "file",
      required: true,
      accept: ".csv,.tsv,.txt,text/csv",
      hint: "Up to 1,000 people. It needs a column headed email or id, and may have name and balance.",
    }),
    decimalField("Starting balance", "balance", {
      hint: "Optional. For each person whose row gives none. Nobody gets it twice.",
    }),
    select("Saved as", "encoding", ENCODINGS),
  ),
  h(
    "details",
    h("summary", "More options"),
    h(
      "div.halves",
      select("Decimal mark in the file", "decimal", DECIMALS),
      timeField("Links expire", "expiresAt", null, "In 14 days, if empty."),
    ),
    checkbox("Pass over unknown columns", "ignoreUnknownColumns"),
    checkbox("Match by username: a row is about the user who has its id", "matchById"),
    checkbox("Make no links, as for single sign-on", "noLinks"),
  ),
];

async function bodyOf(values) {
  if (values.file.size > MOST_BYTES)
    throw invalid("file", "is larger than 500 kB; split it, or remove the columns not needed");
  const bytes = await values.file.arrayBuffer().catch(() => {
    throw invalid("file", "has changed or moved since you chose it; choose it again");
  });
  return {
    file: btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("")),
    encoding: values.encoding,
    decimal: values.decimal || null,
    balance: decimalIn(values, "balance"),
    expiresAt: timeIn(values, "expiresAt"),
    ignoreUnknownColumns: Boolean(values.ignoreUnknownColumns),
    matchById: Boolean(values.matchById),
    noLinks: Boolean(values.noLinks),
  };
}
