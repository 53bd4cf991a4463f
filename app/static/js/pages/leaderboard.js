import { account } from "../data/account.js";
import { get } from "../data/api.js";
import { reading } from "../data/reading.js";
import { exchange, me } from "../data/session.js";
import { cash, parse } from "../money.js";
import { periodFields } from "../people/filters.js";
import { person } from "../people/posts.js";
import { plainTable, rankingsTop, tagSelect } from "../people/rankings.js";
import { h, live } from "../ui/dom.js";
import { select } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { badge, empty, shown, signed } from "../ui/parts.js";
import { kept } from "../ui/place.js";
import { count, moment } from "../words.js";

const ROWS_AT_A_TIME = 50;
const SEARCHED_FOR_OWN = 5000;
const FIGURES = { profit: "Profit", settledProfit: "Settled profit" };
const MEANING =
  "Profit is after fees, and values open bets at today's chances. " +
  "Settled profit counts only markets that have a result. Deposits never count.";

const isOwn = (place) => place.userId === me.userId;

export function leaderboardPage({ signal }) {
  const top = rankingsTop("#/leaderboard");
  if (exchange.leaderboard || me.operator) return [top, board(signal)];
  const link = h("a", { href: "#/calibration" }, "See how good the forecasts have been");
  return [
    top,
    h("div.card", empty("On this exchange, only operators see the leaderboard. ", link)),
  ];
}

function board(signal) {
  const state = kept("leaderboard", { query: { by: "profit" }, rows: ROWS_AT_A_TIME });
  const standings = reading(() => load(state), { signal, on: [account], everyMs: 20_000 });
  function change(fields) {
    Object.assign(state.query, fields);
    standings.restart();
  }
  function showMore() {
    state.rows += ROWS_AT_A_TIME;
    return standings.reload();
  }
  const view = ({ places, next, asOf, by }) => [
    me.userId && h("p.note.info", ownPlace(places.find(isOwn), next, by)),
    places.length
      ? placesTable(places.slice(0, state.rows))
      : empty("Nobody has traded in these markets yet."),
    (next || places.length > state.rows) && actionButton("Show more", showMore, { look: "more" }),
    h("p.hint", `As of ${moment(asOf)}. ${MEANING}`),
  ];
  return [
    !exchange.leaderboard && h("p.note", "Only operators can see this."),
    h(
      "div.narrowing",
      select("Rank by", "by", Object.entries(FIGURES), {
        value: state.query.by,
        onchange: ({ target }) => change({ by: target.value }),
      }),
      tagSelect(state.query.tag, (tag) => change({ tag }), signal),
      periodFields(["Settled from", "Settled to"], state.query, change),
    ),
    live(h("section.card.stack", { "aria-label": "Leaderboard" }), [standings], signal, () =>
      shown(standings, view),
    ),
  ];
}

/** The rows that show, and on as far as the user's own. */
async function load({ query: { ...query }, rows }) {
  const found = new Map(); // By user, since ranks can move between two pages.
  const wanted = () =>
    me.userId && !found.has(me.userId) ? Math.max(rows, SEARCHED_FOR_OWN) : rows;
  let page;
  do {
    page = await get("/v1/leaderboard", { ...query, limit: 1000, cursor: page?.next });
    // A stranger sees ids cut short, so that two may look the same.
    for (const place of page.items) found.set(me.userId ? place.userId : found.size, place);
  } while (page.next && found.size < wanted());
  return { places: [...found.values()], next: page.next, asOf: page.asOf, by: query.by };
}

function ownPlace(own, hasMore, by) {
  if (own)
    return `You are number ${count(own.rank)}, with a ${FIGURES[by].toLowerCase()} of ${cash(own[by])}.`;
  return hasMore
    ? `You are not among the first ${count(SEARCHED_FOR_OWN)}.`
    : "You have no place here yet. A bet in one of these markets gives you one.";
}

function placesTable(places) {
  const titles = ["Rank", "Trader", ...Object.values(FIGURES)];
  const row = (place) =>
    h(
      isOwn(place) ? "tr.own" : "tr",
      h("td", count(place.rank)),
      h("td", person(place), isOwn(place) && [" ", badge("You", "info")]),
      Object.keys(FIGURES).map((name) => h("td", signed(parse(place[name])))),
    );
  return plainTable("standings", titles, places.map(row));
}
