// Settling moves cash, so it goes ahead only for the result and the holdings that are on screen.

import { get, ignoreRefusal, Refusal, request } from "../data/api.js";
import { marketPath, remember } from "../data/markets.js";
import { REFUND, result } from "../market/labels.js";
import { cash, parse } from "../money.js";
import { ask, dangerButton } from "../ui/dialog.js";
import { h, update } from "../ui/dom.js";
import { choice, decimalField, valuesOf } from "../ui/fields.js";
import { empty, figures } from "../ui/parts.js";
import { lead, number, table } from "../ui/table.js";
import { count, plural } from "../words.js";

const OUTCOMES = { yes: "YES", no: "NO", refund: "Refund", void: "Void", split: "Split" };
const isHouse = ({ userId }) => userId.startsWith("(house ");
const PAYOUTS = [
  lead("User", (payout) => h("b", isHouse(payout) ? "The house" : payout.userId)),
  number("YES", (payout) => count(payout.yes)),
  number("NO", (payout) => count(payout.no)),
  number("Paid", (payout) => cash(payout.amount)),
];

export function settleMarket(market) {
  const preview = h(
    "div.stack",
    { "aria-live": "polite" },
    empty("Pick a result to see who is paid."),
  );
  const split = decimalField("Each YES pays", "yesValue", {
    hint: `From 0 to ${cash(market.payout)}. NO gets the rest.`,
  });
  split.hidden = true;
  let [asked, shown] = [null, null];

  async function showPreview(event) {
    const { outcome, yesValue } = valuesOf(event.target.form);
    const terms = (asked = outcome === "split" ? { yesValue: yesValue.trim() } : { outcome });
    split.hidden = outcome !== "split";
    shown = null;
    update(preview, empty(terms.yesValue === "" ? "Enter what each YES pays." : "Loading…"));
    if (terms.yesValue === "") return;
    try {
      const reply = await get(marketPath(market.id, "/settlement-preview"), terms);
      if (terms !== asked) return;
      shown = { ...terms, token: reply.token };
      update(preview, payouts(reply, outcome));
    } catch (error) {
      ignoreRefusal(error);
      if (terms === asked)
        update(preview, h("p.note.bad", error.message.replace("YesValue", "The amount")));
    }
  }

  const fields = h(
    "div.stack",
    { oninput: showPreview },
    choice("Result", "outcome", OUTCOMES, { value: null }),
    split,
  );
  ask(
    "Settle market",
    [h("p", h("b", market.title)), fields, preview],
    dangerButton("Settle for good"),
    async () => {
      if (!shown) throw new Refusal({ message: "Pick a result and check its preview first" });
      remember(await request("POST", marketPath(market.id, "/settle"), shown));
      return `Settled: ${result(market)}. Every holder is paid.`;
    },
  );
}

function payouts({ yesValue, noValue, holders, total, items, next }, outcome) {
  return [
    outcome === "void" &&
      h("p.note.warn", "Void pays each side half the payout. It does not refund what was paid."),
    outcome === "refund" && h("p.note", REFUND),
    items.some((payout) => !isHouse(payout) && parse(payout.availableAfter) < 0n) &&
      h("p.note.warn", "This leaves someone's cash below zero."),
    figures("facts", [
      yesValue !== null && ["Each YES pays", cash(yesValue)],
      noValue !== null && ["Each NO pays", cash(noValue)],
      [`In all, to ${plural(holders, "holder")}`, h("b", cash(total))],
    ]),
    h(
      "div.scrolls",
      { tabindex: 0 },
      table(PAYOUTS, items, { whenEmpty: "Nobody holds a contract." }),
    ),
    next && h("p.hint", `These are the first ${items.length}, by username.`),
  ];
}
