// Editing sends only what was changed, and the revision that it was changed from.

import { Refusal, request } from "../../data/api.js";
import { cash } from "../../money.js";
import { ask } from "../../ui/dialog.js";
import { h, update } from "../../ui/dom.js";
import { field, invalid } from "../../ui/fields.js";
import { deadline } from "../../words.js";
import { current, inDoubt, isEvent, pathOf } from "./question.js";
import { detailFields, termField, TERMS } from "./terms.js";

const outcomeName = (index) => `outcome ${index + 1}`;
const READABLE = { opensAt: deadline, closesAt: deadline, maxExposure: cash };

const overtaken = () =>
  new Refusal({
    message: "Someone else edited this first. What you typed is kept: check it, and save again",
  });

/** A question as its form's fields would hold it. */
const textsOf = (question) =>
  Object.fromEntries([
    ...Object.entries(TERMS).map(([name, term]) => [name, term.text(question[name])]),
    ...(question.markets ?? []).map(({ title }, index) => [outcomeName(index), title]),
  ]);

/** The question as the form would have it, and the names of the fields that differ. */
function edited(before, values) {
  const old = textsOf(before);
  const after = structuredClone(before);
  for (const name of Object.keys(old).filter((each) => each in values)) {
    if (values[name] === old[name]) continue; // A time that was not touched keeps its seconds.
    if (name in TERMS) after[name] = TERMS[name].read(values, name);
    else after.markets.find((_, index) => outcomeName(index) === name).title = values[name].trim();
  }
  return { after, names: differing(before, after) };
}

function differing(one, other) {
  const [ones, others] = [textsOf(one), textsOf(other)];
  return Object.keys(ones).filter((name) => ones[name] !== others[name]);
}

async function save(before, after, names) {
  const terms = names.filter((name) => name in TERMS).map((name) => [name, after[name]]);
  const { revision } = before;
  const saved = terms.length
    ? await request("PATCH", pathOf(before), { ...Object.fromEntries(terms), revision })
    : before;
  for (const [index, { market, title, revision: own }] of (after.markets ?? []).entries()) {
    if (!names.includes(outcomeName(index))) continue;
    // An edit of the event raises each outcome's revision too.
    const body = { title, revision: own + saved.revision - revision };
    await request("PATCH", pathOf({ market }), body).catch((error) => {
      // In this form, "title" is the event's own.
      throw error.field === "title"
        ? invalid(outcomeName(index), "needs a name that no other outcome has")
        : error;
    });
  }
}

function theirChanges(now, theirs, mine, elements) {
  const texts = textsOf(now);
  const line = (name) =>
    h(
      "li.prose",
      h("b", TERMS[name]?.label ?? elements[name].labels[0].textContent),
      texts[name] ? `: now “${READABLE[name]?.(now[name]) ?? texts[name]}”.` : ": removed.",
      mine.includes(name) && " Saving puts yours in its place.",
    );
  return h("div.note.warn", h("p", "Changed while you were editing:"), h("ul", theirs.map(line)));
}

export function editQuestion(question, onDone) {
  let before = question;
  const news = h("div", { hidden: true });

  /** Takes in the question as it now is. Returns if that is as wanted, and otherwise says why not. */
  async function catchUp(error, after, mine, { elements }) {
    const now = await current(before).catch(() => null);
    const plain = error.code === "CHANGED" ? overtaken() : error.mayHaveRun ? inDoubt(now) : error;
    if (!now) throw plain;
    const unlike = differing(now, after);
    if (!mine.some((name) => unlike.includes(name))) return;
    const theirs = differing(before, now).filter((name) => unlike.includes(name));
    before = now;
    if (!theirs.length) throw plain;
    for (const name of theirs)
      if (!mine.includes(name) && elements[name]) elements[name].value = textsOf(now)[name];
    update(news, theirChanges(now, theirs, mine, elements));
    news.hidden = false;
    requestAnimationFrame(() => news.scrollIntoView({ block: "nearest" }));
    throw overtaken();
  }

  const outcomeField = ({ title }, index) =>
    field(`Outcome ${index + 1}`, outcomeName(index), {
      value: title,
      required: true,
      maxlength: 300,
    });
  const content = [
    termField("title", question),
    question.markets?.map(outcomeField),
    question.status === "scheduled" && termField("opensAt", question),
    detailFields(question),
    h("p.hint", "Once anyone has bet, everyone can read the earlier wording too."),
    news,
  ];
  ask(`Edit ${isEvent(question) ? "event" : "market"}`, content, "Save", async (values, form) => {
    const { after, names } = edited(before, values);
    if (!names.length) return "Nothing was changed.";
    await save(before, after, names).catch((error) => catchUp(error, after, names, form));
    onDone();
    return "Your changes are saved.";
  });
}
