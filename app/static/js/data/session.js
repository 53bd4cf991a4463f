// What this exchange allows, and who is using it.

import { get, ignoreRefusal, request } from "./api.js";
import { adoptKey, dropKey, expectEnd, key } from "./key.js";
import { reading } from "./reading.js";
import { Source } from "./source.js";

export const exchange = {};
/** It changes when an operator suspends, restores, promotes or renames this user. */
export const me = new Source({ userId: null, name: "", operator: false, suspended: false });

export async function loadSession() {
  const [described] = await Promise.all([get("/v1/exchange"), key && readIdentity()]);
  Object.assign(exchange, described);
}

/** No stream tells of roles, so this asks. */
export const followIdentity = () => key && reading(readIdentity, { everyMs: 4000 });

export async function readIdentity() {
  const identity = await get("/v1/sessions");
  if (Object.entries(identity).some(([name, value]) => me[name] !== value)) me.change(identity);
}

export const maySeeMarkets = () => Boolean(key) || !exchange.membersOnly;

export async function signIn({ userId, password }, address) {
  const session = await request("POST", "/v1/sessions", { userId, password }, null);
  adoptKey(session.key, address);
}

/** The browser forgets its key whatever the exchange says, since the computer may be shared. */
export async function signOut() {
  expectEnd();
  const hasEnded = !me.userId || (await endSession()) || (await endSession());
  dropKey(hasEnded ? "#/" : "#/sign-in?unconfirmed=1");
}

// Each means that there is no such session, as after a first try whose reply was lost.
const NO_SESSION = ["UNAUTHENTICATED", "NOT_FOUND", "FORBIDDEN"];

const endSession = () =>
  request("DELETE", "/v1/sessions").then(
    () => true,
    (error) => ignoreRefusal(error) ?? NO_SESSION.includes(error.code),
  );
