// Makes an account and signs in to it, for both signing up and accepting an invitation.

import { Refusal, request } from "../data/api.js";
import { signIn } from "../data/session.js";
import { invalid } from "../ui/fields.js";

const MADE = "Your account is ready, but signing in did not work. Send this again to sign in";
const NOT_MADE = "No answer came, and the account has not been made. Try again";
const UNKNOWN =
  "No answer came, so it is not known whether your account was made. " +
  "Send this again unchanged: it cannot be made twice";

/** What sends the form. It goes on to `address`. */
export function registering(address, invitation) {
  // Ids whose accounts an earlier try may have made. Only signing in can tell.
  const tried = new Set();

  return async (values) => {
    const body = { ...values, invitation, withKey: false };
    const refusal = await request("POST", "/v1/users", body, null).then(
      () => null,
      (error) => (error.code === "ALREADY_EXISTS" ? invalid("userId", "is taken") : error),
    );
    if (!refusal || refusal.mayHaveRun) tried.add(values.userId);
    if (!tried.has(values.userId)) throw refusal;
    await signIn(values, address).catch((error) => {
      if (!refusal) throw new Refusal({ message: MADE });
      if (error.code !== "UNAUTHENTICATED") throw new Refusal({ message: UNKNOWN });
      throw refusal.mayHaveRun ? new Refusal({ message: NOT_MADE }) : refusal;
    });
  };
}
