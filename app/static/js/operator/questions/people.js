// People by name, where the API gives only their ids.

import { get, ignoreRefusal } from "../../data/api.js";

const MOST_NAMED = 1000;

export const isHouse = (userId) => userId.startsWith("(house ");

/** A function from an id to what to call them. Without an answer it falls back on ids. */
export async function loadNames() {
  const page = await get("/v1/users", { limit: MOST_NAMED }).catch(ignoreRefusal);
  const names = new Map(page?.items.map(({ userId, name }) => [userId, name]));
  return (userId) => {
    if (isHouse(userId)) return "The house";
    return names.get(userId) ? `${names.get(userId)} (${userId})` : userId;
  };
}
