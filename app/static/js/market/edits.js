// How a question's wording and closing time have changed since people began to trade on it.

import { everyItem } from "../data/api.js";
import { questionPath, termsOf } from "../data/events.js";
import { reading } from "../data/reading.js";
import { Source } from "../data/source.js";
import { h, live } from "../ui/dom.js";
import { shown } from "../ui/parts.js";
import { deadline } from "../words.js";

const SELDOM_MS = 300_000; // A new revision says when to read sooner.
const PARTS = {
  Question: ({ eventTitle }) => eventTitle ?? "",
  Title: ({ title }) => title,
  Rules: ({ description }) => description,
  "Decided by": ({ resolutionSource }) => resolutionSource,
  Closes: ({ closesAt }) =>
    (closesAt ? deadline(closesAt) : "No closing date").replaceAll(" ", "\u00a0"),
};

export function editsCard(question, signal) {
  const edited = new Source({ revision: question.revision });
  question.watch(() => {
    if (question.revision !== edited.revision) edited.change({ revision: question.revision });
  }, signal);

  async function load() {
    const now = { ...question, closesAt: termsOf(question).closesAt };
    const all = now.revision > 1 ? await everyItem(questionPath(question, "/revisions")) : [];
    const olds = all.filter(({ revision }) => revision < now.revision);
    return olds
      .map((old, index) => edit(old, olds[index - 1] ?? now))
      .filter(({ changes }) => changes.length);
  }
  const edits = reading(load, { signal, on: [edited], everyMs: SELDOM_MS });
  const card = h("section.card.stack", { "aria-label": "Edits" });
  return live(card, [edits], signal, () => {
    card.hidden = !edits.error && !edits.value?.length;
    return (
      !card.hidden && [h("h2", "Edits since the first trade"), shown(edits, (all) => all.map(view))]
    );
  });
}

const edit = (old, newer) => ({
  time: old.replacedAt,
  changes: Object.entries(PARTS)
    .map(([name, of]) => [name, of(old), of(newer)])
    .filter(([, was, became]) => was !== became),
});

const view = ({ time, changes }) =>
  h(
    "div.edit",
    h("p.hint", deadline(time)),
    changes.map(([name, was, became]) => h("p.prose", h("b", `${name}: `), marked(was, became))),
  );

/** The new text, with the words from the first that differs to the last shown both ways. */
function marked(was, became) {
  const [old, fresh] = [was, became].map((text) => text.split(/([ \n]+)/));
  const shorter = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === fresh[start]) start++;
  while (start + end < shorter && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  const [gone, added] = [old, fresh].map((words) =>
    words.slice(start, words.length - end).join(""),
  );
  return [
    fresh.slice(0, start).join(""),
    gone && h("del", gone),
    gone && added && " ",
    added && h("ins", added),
    fresh.slice(fresh.length - end).join(""),
  ];
}
