// What this exchange allows, and who is using it. Both are read once, as the page starts.

import { get, ignoreRefusal, request } from "./api.js";
import { adoptKey, dropKey, key } from "./key.js";

export const exchange = {};
export const me = { userId: null, operator: false, suspended: false };

export async function loadSession() {
  const [described, identity] = await Promise.all([
    get("/v1/exchange"),
    key && get("/v1/sessions"),
  ]);
  Object.assign(exchange, described);
  Object.assign(me, identity);
}

export const maySeeMarkets = () => Boolean(key) || !exchange.membersOnly;

export async function signIn({ userId, password }, address) {
  const session = await request("POST", "/v1/sessions", { userId, password }, null);
  adoptKey(session.key, address);
}

export async function signOut() {
  if (me.userId) await request("DELETE", "/v1/sessions").catch(ignoreRefusal);
  dropKey("#/");
}
