// The fields that making and editing a question share, and how amounts and chances are read.

import { cash, editable, parse, plain } from "../../money.js";
import { h } from "../../ui/dom.js";
import { cashIn, decimalField, decimalIn, field, invalid, localTime } from "../../ui/fields.js";
import { timeField, timeIn } from "../../ui/fields.js";

const [MOST_TAGS, LONGEST_TAG] = [10, 40];
const CERTAIN = parse("100");

/** An amount above zero as the API spells it, or null if the field is empty. */
export const amountIn = (values, name) =>
  decimalIn(values, name) === null ? null : plain(cashIn(values, name));

/** What a field holds while it is being typed in, or null if that is not yet a number. */
export function amountSoFar(values, name) {
  try {
    return amountIn(values, name);
  } catch {
    return null;
  }
}

function percentIn(values, name, least) {
  const decimal = decimalIn(values, name);
  if (decimal === null) return null;
  const [percent, low] = [parse(decimal), parse(least)];
  if (percent === null || percent < low || percent > CERTAIN - low)
    throw invalid(name, `must be from ${editable(low, 0)} to ${editable(CERTAIN - low, 0)}`);
  return percent;
}

const asChance = (percent) => (Number(percent) / Number(CERTAIN)).toFixed(6);

export function chanceIn(values, name) {
  const percent = percentIn(values, name, "1");
  return percent === null ? undefined : asChance(percent);
}

/** The chances of an event's outcomes, or null if none is given. Blanks share what is left. */
export function chancesIn(values, names) {
  const percents = names.map((name) => percentIn(values, name, "0.01"));
  const blanks = BigInt(percents.filter((percent) => percent === null).length);
  if (blanks === BigInt(names.length)) return null;
  const total = percents.reduce((sum, percent) => sum + (percent ?? 0n), 0n);
  const left = CERTAIN - total;
  const isWhole = blanks ? left / blanks >= parse("0.01") : Math.abs(Number(left)) <= parse("0.1");
  if (!isWhole) {
    const wanted = blanks ? "which leaves nothing for the blank ones" : "and must add up to 100%";
    throw invalid("chances", `add up to ${editable(total, 0)}%, ${wanted}`);
  }
  return percents.map((percent) => asChance(percent ?? left / blanks));
}

export const mostLost = (amount) =>
  `The most that the house can lose is ${cash(amount)}, whatever the result.`;

function tagsIn(values, name) {
  const tags = values[name].split(/[,，、،]/).map((tag) => tag.trim());
  if (tags.filter(Boolean).length > MOST_TAGS || tags.some((tag) => [...tag].length > LONGEST_TAG))
    throw invalid(name, `can be at most ${MOST_TAGS}, each of up to ${LONGEST_TAG} characters`);
  return tags.filter(Boolean);
}

const words = (label, options) => ({
  label,
  text: (value) => (value ?? "").replaceAll(/\r\n?/g, "\n"),
  read: (values, name) => values[name].trim(),
  draw: (name, value) => field(label, name, { value, ...options }),
});

const time = (label, hint) => ({
  label,
  text: localTime,
  read: timeIn,
  draw: (name, value) => timeField(label, name, value, hint),
});

const LIMIT = "Limit on each person's stake";

/** By the API's name. `text` is how a value is written in its field, and `read` is the reverse. */
export const TERMS = {
  title: words("Question", { required: true, maxlength: 300 }),
  description: words("Rules", { tag: "textarea", rows: 3, maxlength: 5000 }),
  resolutionSource: words("Decided by", { tag: "textarea", rows: 2, maxlength: 1000 }),
  tags: {
    ...words("Tags", { hint: "Optional. Put commas between them." }),
    text: (tags) => (tags ?? []).join(", "),
    read: tagsIn,
  },
  opensAt: time("Opens", "At once if empty."),
  closesAt: time("Closes"),
  maxExposure: {
    label: LIMIT,
    text: (amount) => (amount ? editable(parse(amount), 0) : ""),
    read: amountIn,
    draw: (name, value) => decimalField(LIMIT, name, { value, hint: "No limit if empty." }),
  },
};

export const termField = (name, question) =>
  TERMS[name].draw(name, TERMS[name].text(question[name]));

/** What people read about a question, and the limit on their stakes. */
export const detailFields = (question) => [
  termField("description", question),
  termField("resolutionSource", question),
  termField("closesAt", question),
  h("div.pair.wraps", termField("tags", question), termField("maxExposure", question)),
];
