// People by name, where the API gives only their ids.

import { get, ignoreRefusal } from "../../data/api.js";
import { userPath } from "../people/labels.js";

const NEWEST = 1000;

export const isHouse = (userId) => userId.startsWith("(house ");

/** `of` gives what to call someone: their id, until `learn` has found their name. */
export function namer() {
  const names = new Map();
  const keep = ({ userId, name }) => names.set(userId, name);
  // Most exchanges have no more users than this. Older ones are asked for one by one.
  const newest = get("/v1/users", { limit: NEWEST }).then(
    (page) => (page.items.forEach(keep), page.next),
    ignoreRefusal,
  );
  async function learn(userIds) {
    if (!(await newest)) return;
    const unknown = [...new Set(userIds)].filter((id) => !names.has(id) && !id.startsWith("("));
    await Promise.all(unknown.map((id) => get(userPath(id)).then(keep, ignoreRefusal)));
  }
  function of(userId) {
    if (isHouse(userId)) return "The house";
    return names.get(userId) ? `${names.get(userId)} (${userId})` : userId;
  }
  return { learn, of };
}
