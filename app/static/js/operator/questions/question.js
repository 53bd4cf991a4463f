// A question is a lone market or an event, as the API gives it. The two are run alike.

import { get, Refusal, request } from "../../data/api.js";
import { marketsOf } from "../../data/events.js";
import { cash, parse } from "../../money.js";
import { h } from "../../ui/dom.js";

export { marketsOf };

const LONGEST_NAME = 80; // Of a result, which goes on a button.

export const isEvent = (question) => Boolean(question.event);
export const idOf = (question) => question.event ?? question.market;

const placeOf = (question) => `${isEvent(question) ? "events" : "markets"}/${idOf(question)}`;
export const pathOf = (question, rest = "") => `/v1/${placeOf(question)}${rest}`;
export const addressOf = (question) => `#/${placeOf(question)}`;

export const current = (question) => get(pathOf(question));

export const titleLine = (question) => h("p", h("b", question.title));

/** Each market's result, whether paid or only announced. Null if there is none yet. */
export function resultsOf(question) {
  const markets = marketsOf(question);
  if (question.status === "settled") return markets;
  return markets[0].pending && markets.map((market) => market.pending);
}

export const quoted = (text, longest) =>
  `“${[...text].length > longest ? `${[...text].slice(0, longest).join("")}…` : text}”`;

/** "YES", "“Red”" or "a refund", from what a YES pays in each market. */
export function resultName(question, yesValues) {
  if (yesValues[0] === null) return "a refund";
  const winner = marketsOf(question)[yesValues.indexOf(question.payout)];
  if (isEvent(question)) return winner ? quoted(winner.title, LONGEST_NAME) : "a shared result";
  if (winner) return "YES";
  const yes = parse(yesValues[0]);
  return yes ? `YES ${cash(yes)}, NO ${cash(parse(question.payout) - yes)}` : "NO";
}

export const yesValuesOf = (question) => resultsOf(question)?.map((result) => result.yesValue);

export const standingResult = (question) => resultName(question, yesValuesOf(question));

/** For a write that got no answer, and that the question does not show, or not yet. */
export const inDoubt = (couldLook) =>
  new Refusal({
    message: `No answer came, ${
      couldLook ? "and it has not gone through so far" : "so this may have gone through"
    }. Send it again: it cannot happen twice`,
  });

/** Posts a step that is safe to repeat. If no answer comes, `isDone` tells from the question. */
export async function take(question, step, body, isDone) {
  try {
    return await request("POST", pathOf(question, `/${step}`), body);
  } catch (error) {
    if (!error.mayHaveRun) throw error;
    const now = await current(question).catch(() => null);
    if (now && isDone(now)) return now;
    throw inDoubt(now);
  }
}
