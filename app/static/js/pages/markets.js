import { get } from "../data/api.js";
import { rememberEvent } from "../data/events.js";
import { reading } from "../data/reading.js";
import { me } from "../data/session.js";
import { leadersOf, questionCard } from "../market/cards.js";
import { adoptMarket, listing } from "../market/listing.js";
import { h, live } from "../ui/dom.js";
import { choice } from "../ui/fields.js";
import { empty, heading } from "../ui/parts.js";

const SORTS = { activity: "Active", closing: "Closing soon", newest: "New" };
const TAGS_SHOWN = 12;
const SELDOM_MS = 60_000;

export function marketsPage({ query: { tag = "" }, signal }) {
  const list = listing("/v1/questions", {
    query: { status: "open", sort: "activity", tag },
    adopt,
    view: (questions, query) =>
      questions.length ? h("ul.market-cards", questions.map(questionCard)) : nothing(query),
    signal,
  });
  const onPick = (sort) => list.reload({ sort });
  list.filters.append(choice("Sort", "sort", SORTS, { value: list.query.sort, onPick }));
  const propose = me.userId && h("a.button.small", { href: "#/proposals" }, "Propose a question");
  return [
    heading("Markets", propose),
    pauseNote(list, signal),
    list.filters,
    tags(list, signal),
    list.node,
  ];
}

function adopt(item, askedAt, stream) {
  if (item.market) return adoptMarket(item.market, askedAt, stream);
  const event = rememberEvent(item.event, askedAt);
  leadersOf(event).forEach(stream);
  return event;
}

function nothing({ q, status, tag }) {
  const kind = status ? `${status === "scheduled" ? "upcoming" : status} ` : "";
  if (q) return empty(`No ${kind}market matches “${q}”.`);
  if (tag) return empty(`No ${kind}market has the tag “${tag}”.`);
  return h(
    "div.empty",
    h("p", `There are no ${kind}markets just now.`),
    me.operator && h("a.button.primary", { href: "#/operator/markets" }, "Create a market"),
  );
}

function pauseNote({ news }, signal) {
  const status = reading(() => get("/v1/exchange/status"), {
    signal,
    on: [news],
    everyMs: SELDOM_MS,
  });
  const note = h("p.note.warn");
  return live(note, [status], signal, () => {
    note.hidden = !status.value?.paused;
    return (
      !note.hidden &&
      "The whole exchange is paused. Its markets are under Paused until an operator resumes it."
    );
  });
}

function tags({ list, query, news, reload }, signal) {
  let status;
  const load = () => get("/v1/tags", { status: (status = query.status) });
  const known = reading(load, { signal, on: [news], everyMs: SELDOM_MS });
  list.watch(() => status !== query.status && known.reload(), signal);

  const isPicked = (tag) => tag.toLowerCase() === query.tag.toLowerCase();
  function chip(tag) {
    const onclick = () => reload({ tag: isPicked(tag) ? "" : tag });
    return h(
      "button.button.small.tag",
      { "data-key": tag, "aria-pressed": `${isPicked(tag)}`, onclick },
      `#${tag}`,
    );
  }
  const row = h("div.tag-row", { role: "group", "aria-label": "Tags" });
  return live(row, [known, list], signal, () => {
    const names = (known.value ?? []).slice(0, TAGS_SHOWN).map(({ tag }) => tag);
    if (query.tag && !names.some(isPicked)) names.unshift(query.tag);
    row.hidden = !names.length;
    return names.map(chip);
  });
}
