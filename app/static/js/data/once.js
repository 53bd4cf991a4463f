// Sends an order or a transfer so that no retry can make it happen twice.

import { Refusal, request } from "./api.js";
import { me } from "./session.js";

const RETRY_WAITS_MS = [500, 1500];
// Only the matcher knows the id, so these refusals say nothing of an earlier try.
const SHORT_OF_THE_MATCHER = ["UNAVAILABLE", "RATE_LIMITED", "UNAUTHENTICATED", "FORBIDDEN"];

// crypto.randomUUID is missing on plain HTTP away from localhost.
const newId = () => `web-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;

const slotFor = (path, intent) =>
  `oddsmith.unanswered ${me.userId} ${path} ${JSON.stringify(intent)}`;

export const isUnanswered = (path, intent) =>
  sessionStorage.getItem(slotFor(path, intent)) !== null;

/**
 * Posts `body` with a new id in the field `idName`. While the outcome is unknown, that very body
 * is kept, through a reload too, and goes in place of any later one with the same `intent`:
 * what the person asked for, without what was worked out from the book.
 */
export async function postOnce(path, idName, body, intent = body) {
  const slot = slotFor(path, intent);
  const unanswered = JSON.parse(sessionStorage.getItem(slot));
  const sent = unanswered ?? { ...body, [idName]: newId() };
  sessionStorage.setItem(slot, JSON.stringify(sent));

  let isInDoubt = Boolean(unanswered);
  for (const waitMs of [0, ...RETRY_WAITS_MS]) {
    if (waitMs) await new Promise((resume) => setTimeout(resume, waitMs));
    try {
      const reply = await request("POST", path, sent);
      sessionStorage.removeItem(slot);
      return reply;
    } catch (error) {
      isInDoubt ||= error.mayHaveRun;
      const isVerdict = !error.mayHaveRun && !SHORT_OF_THE_MATCHER.includes(error.code);
      if (isVerdict || !isInDoubt) {
        sessionStorage.removeItem(slot);
        throw error;
      }
    }
  }
  throw new Refusal({
    message:
      "No answer came, so this may have gone through. Send it again unchanged: it cannot happen twice",
  });
}
