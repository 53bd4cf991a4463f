// Events, and what they share with lone markets. Either one is a "question".

import { get } from "./api.js";
import { eventPath, loadMarket, marketPath, remember, streamMarket } from "./markets.js";
import { required } from "./reading.js";
import { Source } from "./source.js";

const SELDOM_MS = 60_000; // The stream says when to read sooner.

const known = new Map();

export { eventPath };

export const questionPath = (question, rest) =>
  (question.markets ? eventPath : marketPath)(question.id, rest);

export const marketsOf = (question) => question.markets ?? [question];

/** An event's status, times and terms are those of each of its markets, which are streamed. */
export const termsOf = (question) => marketsOf(question)[0];

export const likeliestFirst = (markets) =>
  markets.toSorted((one, other) =>
    one.status === "settled" && one.yesValue !== other.yesValue
      ? Number(other.yesValue - one.yesValue)
      : other.chance - one.chance,
  );

export function rememberEvent({ event: id, markets, ...fields }, askedAt) {
  if (!known.has(id)) known.set(id, new Source({ id }));
  const event = known.get(id);
  const { title, description, resolutionSource, revision } = fields;
  const text = !(event.revision > revision) && { title, description, resolutionSource, revision };
  event.change({ ...text, markets: markets.map((market) => remember(market, askedAt)) });
  return event;
}

export async function loadEvent(id) {
  const askedAt = performance.now();
  return rememberEvent(await get(eventPath(id)), askedAt);
}

/** A `reading` of a question for its own page. Even a settled one is followed, for corrections. */
async function followQuestion(load, signal) {
  const news = new Source();
  const read = await required(load, { signal, on: [news], everyMs: SELDOM_MS });
  for (const market of marketsOf(read.value)) streamMarket(market, signal, () => news.change());
  return read;
}

export const readMarket = (id, signal) => followQuestion(() => loadMarket(id), signal);

export const readEvent = (id, signal) => followQuestion(() => loadEvent(id), signal);
