import { request } from "../data/api.js";
import { adoptKey } from "../data/key.js";
import { exchange, signIn } from "../data/session.js";
import { cash, parse } from "../money.js";
import { registering } from "../people/register.js";
import { h } from "../ui/dom.js";
import { field, invalid, newPasswordField, newUserIdField, userIdField } from "../ui/fields.js";
import { form } from "../ui/form.js";

const UNCONFIRMED =
  "This browser is signed out, but the exchange did not confirm that the sign-in has ended. " +
  "To be sure, sign in and end it under Account.";

const isDoor = (address) => /^#\/(sign-|join\/)/.test(address);

/** The sign-in or sign-up page, set to come back to where the person is, or was going. */
export function signInAddress(page = "sign-in") {
  const here = location.hash;
  const next = isDoor(here) ? new URLSearchParams(here.split("?")[1]).get("next") : here;
  return `#/${page}${next ? `?${new URLSearchParams({ next })}` : ""}`;
}

const destination = ({ next = "" }) => (next.startsWith("#/") && !isDoor(next) ? next : "#/");

export const door = (title, ...content) => h("section.card.door.stack", h("h1", title), content);

function singleSignOnLink(query) {
  const href = `/sso/start?${new URLSearchParams({ next: destination(query) })}`;
  return exchange.singleSignOn && h("a.button", { href }, "Sign in with single sign-on");
}

export function signInPage({ query }) {
  const password = field("Password", "password", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const key = field("Operator's key", "key", {
    type: "password",
    required: true,
    hint: "The command “oddsmith keys” prints it. It is kept only until this tab closes.",
  });
  return door(
    "Sign in",
    query.ended && h("p.note.warn", "Your sign-in has ended. Sign in again to go on."),
    query.unconfirmed && h("p.note.warn", UNCONFIRMED),
    exchange.membersOnly && h("p.muted", "This exchange is for its members only."),
    singleSignOnLink(query),
    form([userIdField({ autocomplete: "username" }), password], "Sign in", (values) =>
      signIn(values, destination(query)),
    ),
    exchange.signUp
      ? h("p.muted", "New here? ", h("a", { href: signInAddress("sign-up") }, "Create an account"))
      : !exchange.singleSignOn &&
          h("p.muted", "No account? Ask the operator of this exchange for one."),
    h("details", h("summary", "Use the operator's key"), form(key, "Use key", useOperatorKey)),
  );
}

async function useOperatorKey(values) {
  const key = values.key.trim();
  const wrong = invalid("key", "is wrong");
  if (!/^[ -~]+$/.test(key)) throw wrong; // It could not even be put in a header.
  const identity = await request("GET", "/v1/sessions", undefined, key).catch((error) => {
    throw error.code === "UNAUTHENTICATED" ? wrong : error;
  });
  if (identity.userId) throw wrong;
  adoptKey(key, "#/operator/markets", { thisTabOnly: true });
}

export function signUpPage({ query }) {
  if (!exchange.signUp) return signInPage({ query });
  const gift = `You start with ${cash(exchange.startingBalance)}${exchange.demo ? " in play money" : ""}.`;
  const signUp = registering(destination(query));
  return door(
    "Create an account",
    parse(exchange.startingBalance) > 0n && h("p.muted", gift),
    singleSignOnLink(query),
    form([newUserIdField(), newPasswordField("Password")], "Create account", signUp),
    h("p.muted", "Have one already? ", h("a", { href: signInAddress() }, "Sign in")),
  );
}
