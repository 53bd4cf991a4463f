// Shows the page that the address names, after its "#".

import { Refusal } from "./data/api.js";
import { key } from "./data/key.js";
import { maySeeMarkets, me } from "./data/session.js";
import { whenLive } from "./data/stream.js";
import { OPERATOR_PAGES } from "./operator/pages.js";
import { PEOPLE_PAGES } from "./operator/people/pages.js";
import { calibrationPage } from "./pages/calibration.js";
import { eventPage } from "./pages/event.js";
import { historyPage } from "./pages/history.js";
import { joinPage } from "./pages/join.js";
import { leaderboardPage } from "./pages/leaderboard.js";
import { marketPage } from "./pages/market.js";
import { marketsPage } from "./pages/markets.js";
import { portfolioPage } from "./pages/portfolio.js";
import { proposalsPage } from "./pages/proposals.js";
import { settingsPage } from "./pages/settings.js";
import { signInAddress, signInPage, signUpPage } from "./pages/sign-in.js";
import { closeDialogs } from "./ui/dialog.js";
import { h } from "./ui/dom.js";
import { empty, failure, heading } from "./ui/parts.js";
import { restoreScroll } from "./ui/place.js";

const RETRY_MS = 5000;

const isAnyone = () => true;
const isStranger = () => !key;
const isUser = () => me.userId;
const isOperator = () => me.operator;

// A page gets {id, query, signal} and returns its content. The signal aborts when it is left.
const ROUTES = [
  ["", maySeeMarkets, marketsPage],
  ["markets/([\\w.-]+)", maySeeMarkets, marketPage],
  ["events/([\\w.-]+)", maySeeMarkets, eventPage],
  ["leaderboard", maySeeMarkets, leaderboardPage],
  ["calibration", maySeeMarkets, calibrationPage],
  ["proposals", isUser, proposalsPage],
  ["portfolio", isUser, portfolioPage],
  ["history(?:/(orders|fills|statement))?", isUser, historyPage],
  ["account", isUser, settingsPage],
  ["sign-in", isStranger, signInPage],
  ["sign-up", isStranger, signUpPage],
  ["join/([\\w-]{1,128})", isAnyone, joinPage],
  ...[...OPERATOR_PAGES, ...PEOPLE_PAGES].map(([path, page]) => [path, isOperator, page]),
];

const main = document.getElementById("page");
let visit = null;

const deadEnd = (title, words) => [
  heading(title),
  empty(`${words} `, h("a", { href: "#/" }, "See the markets")),
];

async function contentFor(address, signal) {
  const [path, search] = address.replace(/^#?\/?/, "").split("?");
  for (const [pattern, isAllowed, page] of ROUTES) {
    const match = new RegExp(`^${pattern}$`).exec(path);
    if (!match) continue;
    if (!isAllowed()) {
      if (key && isAllowed !== isStranger)
        return deadEnd("Not for this account", "You are signed in without access to this page.");
      return location.replace(key ? "#/" : signInAddress());
    }
    const query = Object.fromEntries(new URLSearchParams(search));
    try {
      return await page({ id: match[1] && decodeURIComponent(match[1]), query, signal });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "NOT_FOUND") return deadEnd("Not found", error.message);
      whenLive(showPage, signal);
      setTimeout(() => signal.aborted || showPage(), RETRY_MS);
      return [heading("This page did not load"), failure(error, showPage)];
    }
  }
  return deadEnd("Not found", "There is no page at this address.");
}

export async function showPage() {
  const isFirst = visit === null;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  closeDialogs();
  main.inert = true; // The page being left is no longer live, so it must not take an order.
  const content = await contentFor(location.hash, signal);
  if (signal.aborted || !content) return;
  main.replaceChildren(h("div.stack", content));
  main.inert = false;
  document.title = `${main.querySelector("h1").textContent} · Oddsmith`;
  restoreScroll(signal);
  if (!isFirst) main.focus({ preventScroll: true });
}
