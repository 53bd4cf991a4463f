// What surrounds every page: the navigation, the user's cash, and notices.

import { account } from "./data/account.js";
import { ignoreRefusal } from "./data/api.js";
import { key } from "./data/key.js";
import { loadMarket } from "./data/markets.js";
import { exchange, maySeeMarkets, me, signOut } from "./data/session.js";
import { Source } from "./data/source.js";
import { connection } from "./data/stream.js";
import { result, titleOf } from "./market/labels.js";
import { cash, parse } from "./money.js";
import { signInAddress } from "./pages/sign-in.js";
import { h, live } from "./ui/dom.js";
import { actionButton } from "./ui/form.js";
import { toast } from "./ui/toast.js";
import { traded } from "./words.js";

export function showFrame() {
  const address = new Source();
  addEventListener("hashchange", () => address.change());
  const fill = (id, sources, view) => live(document.getElementById(id), sources, undefined, view);
  fill("sections", [address], sections);
  fill("who", [address, account], who);
  fill(
    "connection",
    [connection],
    () =>
      connection.state === "lost" &&
      h("p.banner.warn", "Connection lost. Prices may be out of date. Reconnecting…"),
  );
  fill("notes", [account], () => [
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
  const here = location.hash.split(/[/?]/)[1] || "markets";
  const link = (name, text, href = `#/${name}`) =>
    h("a", { href, "aria-current": name === here && "page" }, text);
  return [
    maySeeMarkets() && link("markets", "Markets", "#/"),
    me.userId && [
      link("portfolio", "Portfolio"),
      link("history", "History"),
      link("account", "Account"),
    ],
    me.operator && link("operator", "Operator"),
  ];
}

function who() {
  if (me.userId) {
    return h(
      "a.wallet",
      { href: "#/portfolio" },
      h("span.hint", `${me.userId} · cash`),
      h("b", cash(account.available)),
    );
  }
  if (key) return actionButton("Sign out", signOut);
  return [
    h("a.button.small", { href: signInAddress() }, "Sign in"),
    exchange.signUp && h("a.button.small.primary", { href: signInAddress("sign-up") }, "Sign up"),
  ];
}

/** Tells of what happened to the user while they were doing something else. */
export function announce({ fills, settlements, corrections }) {
  for (const fill of fills.filter(({ role }) => role === "maker")) {
    toast(`${traded(fill, cash(fill.price))}: ${titleOf(fill.market)}`);
  }
  for (const settlement of settlements) {
    tellOf(settlement, settlement.refunded ? "Refunded" : `Settled ${result(settlement)}`);
  }
  for (const correction of corrections) {
    tellOf(correction, `Corrected to ${result(correction)}`);
    loadMarket(correction.market).catch(ignoreRefusal); // Settled markets are not followed.
  }
}

function tellOf({ market, amount }, what) {
  const moved = parse(amount);
  const words = moved < 0n ? `taking back ${cash(-moved)}` : `paying you ${cash(moved)}`;
  toast(`${what}, ${words}: ${titleOf(market)}`);
}
