// What surrounds every page: the navigation, the user's cash, and notices.

import { account } from "./data/account.js";
import { key } from "./data/key.js";
import { exchange, maySeeMarkets, me, signOut } from "./data/session.js";
import { Source } from "./data/source.js";
import { connection } from "./data/stream.js";
import { cash } from "./money.js";
import { signInAddress } from "./pages/sign-in.js";
import { h, live } from "./ui/dom.js";
import { actionButton } from "./ui/form.js";

const SECTION_OF = { events: "markets", proposals: "markets", calibration: "leaderboard" };

export function showFrame() {
  const address = new Source();
  addEventListener("hashchange", () => address.change());
  const fill = (id, sources, view) => live(document.getElementById(id), sources, undefined, view);
  fill("sections", [address, me], sections);
  fill("who", [address, account, me], who);
  fill(
    "connection",
    [connection],
    () =>
      connection.state === "lost" &&
      h("p.banner.warn", "Connection lost. Prices may be out of date. Reconnecting…"),
  );
  fill("notes", [account, me], () => [
    exchange.demo &&
      h("p.banner.info", "This is a demo with play money. Nothing here has any value."),
    me.suspended && h("p.banner.warn", "Your account is suspended. You can look, but not trade."),
    account.available < 0n &&
      h(
        "p.banner.warn",
        "A refund or a correction took your cash below zero. Until it is back, you can sell but not buy.",
      ),
  ]);
  document.getElementById("skip").onclick = () => document.getElementById("page").focus();
}

function sections() {
  const page = location.hash.split(/[/?]/)[1] || "markets";
  const here = SECTION_OF[page] ?? page;
  const link = (name, text, href = `#/${name}`) =>
    h("a", { href, "aria-current": name === here && "page" }, text);
  return [
    maySeeMarkets() && link("markets", "Markets", "#/"),
    me.userId && [link("portfolio", "Portfolio"), link("history", "History")],
    maySeeMarkets() && link("leaderboard", "Rankings"),
    me.userId && link("account", "Account"),
    me.operator && link("operator", "Operator"),
  ];
}

function who() {
  if (me.userId) {
    return h(
      "a.wallet",
      { href: "#/portfolio" },
      h("span.hint", `${me.name || me.userId} · cash`),
      h("b", cash(account.available)),
    );
  }
  if (key) return actionButton("Sign out", signOut);
  return [
    h("a.button.small", { href: signInAddress() }, "Sign in"),
    exchange.signUp && h("a.button.small.primary", { href: signInAddress("sign-up") }, "Sign up"),
  ];
}
