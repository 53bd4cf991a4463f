// The dialogs that create, edit and reopen a market.

import { request } from "../data/api.js";
import { marketPath, remember } from "../data/markets.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { decimalField, field } from "../ui/fields.js";

const TIMES = ["opensAt", "closesAt"];

/** As a datetime-local input spells it: in the browser's zone, to the minute. */
function localTime(time) {
  if (!time) return "";
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

const timeField = (label, name, time) =>
  field(label, name, {
    type: "datetime-local",
    value: localTime(time),
    max: "2200-01-01T00:00",
    hint: "Optional, in your time zone.",
  });

/** A time that was not touched is left out, since its field has dropped the seconds. */
function withTimes(values, market = {}) {
  const body = { ...values };
  for (const name of TIMES.filter((time) => time in values)) {
    if (values[name] === localTime(market[name])) delete body[name];
    else body[name] = values[name] ? new Date(values[name]).toISOString() : null;
  }
  return body;
}

const question = (value, options) =>
  field("Question", "title", { value, required: true, maxlength: 300, ...options });

const details = (market = { status: "scheduled" }) => [
  field("Rules", "description", {
    tag: "textarea",
    rows: 3,
    maxlength: 5000,
    value: market.description,
  }),
  field("Decided by", "resolutionSource", {
    tag: "textarea",
    rows: 1,
    maxlength: 1000,
    value: market.resolutionSource,
  }),
  h(
    "div.pair.wraps",
    market.status === "scheduled" && timeField("Opens", "opensAt", market.opensAt),
    timeField("Closes", "closesAt", market.closesAt),
  ),
];

const slug = (title) =>
  title
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 48)
    .replace(/^-|-$/g, "");

export function createMarket(onCreated) {
  const id = field("Id", "market", {
    required: true,
    maxlength: 64,
    hint: "Used in links and in the API.",
  });
  const idInput = id.querySelector("input");
  // A default value shows only until the person types one of their own.
  const suggestId = ({ target }) => (idInput.defaultValue = slug(target.value));
  const terms = h(
    "div.pair",
    decimalField("Payout", "payout", { value: "10", required: true }),
    decimalField("Price step", "tick", { value: "0.1", required: true }),
    decimalField("Fee rate", "feeRate", { value: "0", required: true }),
  );
  const warning = h("p.hint", "These three can never change. The fee rate is from 0 to 0.25.");
  ask(
    "New market",
    [question("", { oninput: suggestId }), id, details(), terms, warning],
    "Create market",
    async (values) => {
      await request("POST", "/v1/markets", withTimes(values));
      await onCreated();
      return "The market is created.";
    },
  );
}

export function editMarket(market) {
  const before = { ...market };
  ask("Edit market", [question(market.title), details(market)], "Save", async (values) => {
    remember(await request("PATCH", marketPath(market.id), withTimes(values, before)));
    return "The market is saved.";
  });
}

export function reopenMarket(market) {
  ask(
    "Reopen this market?",
    [h("p", h("b", market.title)), timeField("New closing time", "closesAt")],
    "Reopen market",
    async (values) => {
      remember(await request("POST", marketPath(market.id, "/resume"), withTimes(values)));
    },
  );
}
