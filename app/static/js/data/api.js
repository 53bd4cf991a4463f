// The HTTP API, and its refusals in plain words.

import { written } from "../numbers.js";
import { capital } from "../words.js";
import { dropEndedKey, key as ownKey } from "./key.js";

const TIMEOUT_MS = 15_000;
const PLAIN_WORDS = {
  NO_ANSWER: "The exchange cannot be reached. Check your connection and try again",
  UNAVAILABLE: "The exchange is not available just now. Try again in a moment",
  OUTCOME_UNKNOWN: "The exchange did not answer in time. Try again",
  ORDER_NOT_OPEN: "That order has already filled or ended",
};
const OPENINGS = {
  INSUFFICIENT_FUNDS: "Not enough cash: ",
  INSUFFICIENT_POSITION: "Not enough contracts: ",
  RATE_LIMITED: "Too many tries: ",
};

const ABOUT_CASH = ["INSUFFICIENT_FUNDS", "LIMIT_REACHED"];
const AMOUNT = /(?<=(?:needs|but|owe|withdraw|:|stake|adds|for) )-?\d+(\.\d+)?\b/g;

const withLocalNumbers = (code, message) =>
  ABOUT_CASH.includes(code) ? message.replace(AMOUNT, written) : message;

const howItEnded = ({ status, filled }) =>
  status === "filled"
    ? "That order had already filled"
    : `That order had already ended, with ${filled || "none"} filled`;

export class Refusal extends Error {
  constructor({ code = "INVALID", message, fields, order }) {
    const words = order ? howItEnded(order) : PLAIN_WORDS[code];
    super(`${capital(words ?? (OPENINGS[code] ?? "") + withLocalNumbers(code, message))}.`);
    this.code = code;
    this.cause = message; // As the exchange worded it.
    this.field = Object.keys(fields ?? {})[0];
    this.mayHaveRun = code === "NO_ANSWER" || code === "OUTCOME_UNKNOWN";
  }
}

export async function request(method, path, body, key = ownKey) {
  let response, reply;
  try {
    response = await fetch(path, {
      method,
      headers: {
        "Content-Type": "application/json",
        ...(key && { Authorization: `Bearer ${key}` }),
      },
      body: JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    reply = await response.json();
  } catch {
    throw new Refusal({ code: "NO_ANSWER" });
  }
  if (response.ok) return reply;
  if (response.status === 401 && key && key === ownKey) dropEndedKey();
  // An error in another shape is a proxy's, and says nothing of what the exchange did.
  throw new Refusal(reply?.error?.code ? reply.error : { code: "NO_ANSWER" });
}

export function get(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return request("GET", given.size ? `${path}?${given}` : path);
}

export async function everyItem(path, query) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(path, { ...query, limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

export function ignoreNotFound(error) {
  if (error.code !== "NOT_FOUND") throw error;
}

/** For loads that the stream will repeat or overtake: a refusal needs no message of its own. */
export function ignoreRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
}
