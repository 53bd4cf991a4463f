// Writes that carry no id of their own, and what is said when their reply is lost.

import { get, ignoreRefusal, Refusal, request } from "../../data/api.js";

const unknown = (advice) =>
  new Refusal({ message: `No answer came, so it is not known whether this was done. ${advice}` });

/** For a write that does no harm twice. `after` runs however it went, to show what is so. */
export async function change(method, path, body, after) {
  try {
    return await request(method, path, body);
  } catch (error) {
    if (method === "DELETE" && error.code === "NOT_FOUND") return null;
    throw error.mayHaveRun ? unknown("It is safe to do it again") : error;
  } finally {
    after?.();
  }
}

/**
 * Gives a function that posts to a list, newest first, whose items have an id in `idName`. If the
 * reply is lost, it looks there for a new item that `isLike` the body, and looks again before any
 * retry. It gives the reply, or null if the thing was made but its secret went with the reply.
 */
export function maker(path, idName, isLike, queryFor = () => ({})) {
  let doubt = null;
  const list = async (body) => (await get(path, queryFor(body))).items;

  function wasMade(items, { body, known }) {
    const firstKnown = items.findIndex((item) => known.has(item[idName]));
    return items.slice(0, firstKnown < 0 ? Infinity : firstKnown).some((i) => isLike(i, body));
  }
  return async (body) => {
    const before = await list(body);
    const isRetry = JSON.stringify(doubt?.body) === JSON.stringify(body);
    if (isRetry && wasMade(before, doubt)) return null;
    try {
      return await request("POST", path, body);
    } catch (error) {
      if (!error.mayHaveRun) throw error;
    }
    doubt = { body, known: new Set(before.map((item) => item[idName])) };
    const after = await list(body).catch(ignoreRefusal);
    if (after && wasMade(after, doubt)) return null;
    throw unknown(`${after ? "It does not show so far. " : ""}Trying again looks for it first`);
  };
}
