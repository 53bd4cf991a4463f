// Small pieces that many pages show.

import { cash } from "../money.js";
import { second } from "../words.js";
import { h } from "./dom.js";

export const heading = (title, ...actions) =>
  h("div.heading", h("h1", title), h("div.actions", actions));

export const card = (title, ...content) =>
  h("section.card", { "aria-label": title }, h("h2", title), content);

export const empty = (...words) => h("p.empty", words);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const sideBadge = (side) => badge(side.toUpperCase(), side);

/** An amount with its sign, so that colour is not all that tells a gain from a loss. */
export const signed = (amount) =>
  h(
    amount > 0n ? "span.gain" : amount < 0n ? "span.loss" : "span",
    amount > 0n && "+",
    cash(amount),
  );

/** Pairs of a name and a value, as a list ("facts") or as large tiles ("tiles"). */
export const figures = (look, pairs) =>
  h(
    `dl.${look}`,
    pairs
      .filter(Boolean)
      .map(([name, value, note]) =>
        h("div", { "data-key": name }, h("dt", name), h("dd", value), note && h("dd.hint", note)),
      ),
  );

/** Links to sibling pages, as [address, label]. */
export const tabs = (label, links, current) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    links.map(([href, text]) => h("a", { href, "aria-current": href === current && "page" }, text)),
  );

export const failure = (error, retry) =>
  h(
    "div.empty",
    { role: "alert" },
    h("p", error.message),
    h("button.button", { onclick: retry }, "Try again"),
  );

/** Draws a `reading` with `view`. What is not known never looks empty, nor what is old current. */
export function shown({ value, error, readAt, reload }, view) {
  if (value === null) return error ? failure(error, () => reload()) : empty("Loading…");
  const age = `This is as it was at ${second(readAt)}.`;
  return [
    error && h("p.note.warn", { role: "status", "data-key": "stale" }, `${age} ${error.message}`),
    view(value),
  ];
}

const ADDRESS = /(https?:\/\/[^\s<>"]*(?:\([^\s<>"()]*\)|[^\s<>"().,;:!?'’”\]]))/;

/** Someone's text, in which web addresses are links. */
export const linked = (text) =>
  text
    .split(ADDRESS)
    .map((part, index) =>
      index % 2 ? h("a", { href: part, target: "_blank", rel: "noopener nofollow" }, part) : part,
    );
