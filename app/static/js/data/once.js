// Sends an order or a transfer so that no retry can make it happen twice.

import { Refusal, request } from "./api.js";
import { me } from "./session.js";

const RETRY_WAITS_MS = [500, 1500];
// Only the matcher knows the id, so these refusals say nothing of an earlier try.
const SHORT_OF_THE_MATCHER = ["UNAVAILABLE", "RATE_LIMITED", "UNAUTHENTICATED", "FORBIDDEN"];

const ID_PREFIX = "web-";

export const isFromTheApp = (order) => order.clientOrderId?.startsWith(ID_PREFIX);

// crypto.randomUUID is missing on plain HTTP away from localhost.
export const newId = () => `${ID_PREFIX}${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;

/** Where this tab keeps a request for as long as its outcome is unknown, through a reload too. */
export const slotFor = (path, about = "") => `oddsmith.unanswered ${me.userId} ${path} ${about}`;

/** Posts a body that has its id, and again if no answer comes. Null if the outcome stays unknown. */
export async function postKept(slot, path, body, isInDoubt = false) {
  sessionStorage.setItem(slot, JSON.stringify(body));
  for (const waitMs of [0, ...RETRY_WAITS_MS]) {
    if (waitMs) await new Promise((resume) => setTimeout(resume, waitMs));
    try {
      const reply = await request("POST", path, body);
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
  return null;
}

/**
 * Posts `body` with a new id in the field `idName`. While the outcome is unknown, that very body
 * goes in place of any later one with the same `intent`, and the reply may then be a `duplicate`.
 * It is not for orders, whose prices go stale.
 */
export async function postOnce(path, idName, body, intent = body) {
  const slot = slotFor(path, JSON.stringify(intent));
  const unanswered = JSON.parse(sessionStorage.getItem(slot));
  const sent = unanswered ?? { ...body, [idName]: newId() };
  const reply = await postKept(slot, path, sent, Boolean(unanswered));
  if (reply) return reply;
  throw new Refusal({
    message:
      "No answer came, so this may have gone through. Send it again unchanged: it cannot happen twice",
  });
}
