// Makes a question so that no retry can make two: while in doubt, it keeps to the same id.

import { Refusal, request } from "../../data/api.js";
import { current, idOf, inDoubt } from "./question.js";

const slotFor = (title) => `oddsmith.unanswered question ${title}`;

export const suggestIds = (words) => request("POST", "/v1/suggested-ids", words);

/** Whether a try whose answer was lost had made its question. */
async function wasMade(tried) {
  try {
    return (await current(tried)).title === tried.title;
  } catch (error) {
    if (error.code === "NOT_FOUND") return false;
    throw inDoubt(false);
  }
}

async function send(terms, { below, chances }, ids, proposal) {
  const outcomes = ids.outcomes.length
    ? ids.outcomes.map((each, n) => ({ ...each, chance: chances?.[n], below: below?.[n] }))
    : null;
  if (proposal) {
    const path = `/v1/proposals/${proposal.proposalId}/accept`;
    const body = { closesAt: null, ...terms, market: ids.id, outcomes };
    const isOurs = idOf(await request("POST", path, body)) === ids.id;
    return isOurs ? "The question is created." : "It had already been accepted, on other terms.";
  }
  if (outcomes) await request("POST", "/v1/events", { ...terms, event: ids.id, outcomes });
  else await request("POST", "/v1/markets", { ...terms, market: ids.id });
  return "The question is created.";
}

/** For one form. The doubt outlasts it, and a reload, for a question of the same title. */
export function creator(proposal) {
  let doubt = null;
  function setDoubt(tried) {
    if (doubt) sessionStorage.removeItem(slotFor(doubt.title));
    if ((doubt = tried)) sessionStorage.setItem(slotFor(tried.title), JSON.stringify(tried));
  }

  return async function create(terms, chosenId, listed) {
    const { title } = terms;
    doubt ??= JSON.parse(sessionStorage.getItem(slotFor(title)));
    const earlier = doubt;
    if (earlier && (await wasMade(earlier))) {
      setDoubt(null);
      return "It had already been created, as you first sent it.";
    }
    const market = chosenId ?? (earlier ? idOf(earlier) : undefined);
    const ids = await suggestIds({ title, market, outcomes: listed.outcomes, below: listed.below });
    setDoubt({ title, [ids.outcomes.length ? "event" : "market"]: ids.id });
    try {
      const words = await send(terms, listed, ids, proposal);
      setDoubt(null);
      return words;
    } catch (error) {
      const isTaken = error.code === "ALREADY_EXISTS";
      if ((error.mayHaveRun || (isTaken && earlier)) && (await wasMade(doubt))) {
        setDoubt(null);
        return "The question is created.";
      }
      if (error.mayHaveRun) throw inDoubt(true);
      setDoubt(isTaken ? null : earlier);
      if (!isTaken) throw error;
      const advice = chosenId ? "Choose another, or leave it empty" : "Try again for a new one";
      const problem = `“${ids.id}” is taken. ${advice}`;
      throw new Refusal({ message: `market ${problem}`, fields: { market: [problem] } });
    }
  };
}
