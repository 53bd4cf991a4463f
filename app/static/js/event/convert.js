// Turns NO in some of an event's outcomes into cash, and YES in the rest.

import { account, refreshAccount, sellable } from "../data/account.js";
import { ignoreRefusal, Refusal } from "../data/api.js";
import { eventPath, termsOf } from "../data/events.js";
import { postOnce } from "../data/once.js";
import { quantityIn } from "../market/draft.js";
import { cash, least } from "../money.js";
import { ask } from "../ui/dialog.js";
import { h, live, update } from "../ui/dom.js";
import { checkbox, field, valuesOf } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";
import { count } from "../words.js";

const MOST_NAMED = 5;

const noIn = (market) => sellable(market.id, "no");
const mostIn = (markets) => markets.map(noIn).reduce(least);

function titles(markets) {
  const named = markets
    .slice(0, MOST_NAMED)
    .map(({ title }) => title)
    .join(", ");
  return markets.length > MOST_NAMED ? `${named} and ${markets.length - MOST_NAMED} more` : named;
}

export function convertCard(event, signal) {
  const card = h("section.card.stack", { "aria-label": "Convert" });
  return live(card, [account, termsOf(event)], signal, () => {
    card.hidden = termsOf(event).status !== "open" || !event.markets.some(noIn);
    return [
      h("h2", "Convert your NO"),
      h(
        "p.muted",
        "Only one outcome can win, so NO on several is worth the same as some cash and YES on the rest. Converting gives you that cash now.",
      ),
      actionButton("Convert…", () => convert(event), { look: "quiet" }),
    ];
  });
}

function convert(event) {
  const held = event.markets.filter(noIn);
  const name = (market) => `from ${market.id}`;
  const pickedIn = (values) => held.filter((market) => values[name(market)]);
  const preview = h("div", { "aria-live": "polite" }, terms(event, held, mostIn(held)));

  function read(values) {
    const picked = pickedIn(values);
    if (!picked.length) throw new Refusal({ message: "Tick at least one outcome" });
    return [picked, quantityIn(values)];
  }
  function oninput({ target }) {
    try {
      update(preview, terms(event, ...read(valuesOf(target.form))));
    } catch (error) {
      update(preview, ignoreRefusal(error));
    }
  }
  const content = h(
    "div.stack",
    { oninput },
    h(
      "div",
      held.map((market) =>
        checkbox(`${market.title} (${count(noIn(market))} NO)`, name(market), { checked: true }),
      ),
    ),
    field("NO to give up in each", "quantity", { inputmode: "numeric", value: mostIn(held) }),
    preview,
  );
  ask("Convert your NO", content, "Convert", async (values) => {
    const [picked, quantity] = read(values);
    const body = { markets: picked.map(({ id }) => id), quantity: Number(quantity) };
    const { duplicate } = await postOnce(
      eventPath(event.id, "/convert"),
      "clientOrderId",
      body,
    ).finally(refreshAccount);
    const done = `${count(quantity)} NO in ${titles(picked)}`;
    return duplicate
      ? `An earlier try had converted ${done}. It was not done again.`
      : `Converted ${done}.`;
  });
}

function terms(event, picked, quantity) {
  const short = picked.find((market) => noIn(market) < quantity);
  if (short) return h("p.note.warn", `You have only ${count(noIn(short))} NO in ${short.title}.`);
  const others = event.markets.filter((market) => !picked.includes(market));
  const freed = BigInt(picked.length - 1) * termsOf(event).payout * quantity;
  const yes = others.length ? `, and ${count(quantity)} YES in each of: ${titles(others)}` : "";
  return h("p.note.info", `You get ${cash(freed)} in cash${yes}.`);
}
