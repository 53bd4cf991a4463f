// Who would gain and lose what by a result.

import { everyItem, get } from "../../data/api.js";
import { cash, parse } from "../../money.js";
import { h } from "../../ui/dom.js";
import { figures, signed } from "../../ui/parts.js";
import { plural } from "../../words.js";
import { isHouse } from "./people.js";
import { marketsOf, pathOf } from "./question.js";

const [ALWAYS_IN_VIEW, MOST_SHOWN] = [3, 100];
const WARNINGS = {
  void: "Void pays each side half, whatever they paid. To give stakes back, choose Refund.",
  refund: "Everyone's cash will be as if they had never bet here, fees aside.",
};

/** With every holder, since anyone may be left owing. The token is from before any was read. */
export async function loadPreview(question, result) {
  const isCorrection = question.status === "settled";
  const path = pathOf(question, isCorrection ? "/correction-preview" : "/settlement-preview");
  const query = { ...result, yesValues: result.yesValues && JSON.stringify(result.yesValues) };
  const first = await get(path, { ...query, limit: 1000 });
  return {
    ...first,
    result,
    isCorrection,
    items: first.next ? await everyItem(path, query) : first.items,
    yesValues: marketsOf(question).map(({ market }) =>
      first.yesValues ? first.yesValues[market] : first.yesValue,
    ),
  };
}

const debtorsIn = ({ items }) =>
  items.filter((each) => !isHouse(each.userId) && parse(each.availableAfter) < 0n);

/** Those who gain or lose most, with the winners first. */
function mostAffected({ items, isCorrection }) {
  const gain = (each) => Number(isCorrection ? each.amount : each.profit);
  const largest = items.toSorted((one, other) => Math.abs(gain(other)) - Math.abs(gain(one)));
  return largest.slice(0, MOST_SHOWN).sort((one, other) => gain(other) - gain(one));
}

export const namedIn = (preview) =>
  [...debtorsIn(preview).slice(0, MOST_SHOWN), ...mostAffected(preview)].map((each) => each.userId);

function owing(preview, nameOf) {
  const debtors = debtorsIn(preview);
  const line = (each) =>
    h("li", `${nameOf(each.userId)} owes ${cash(-parse(each.availableAfter))}`);
  return (
    debtors.length > 0 &&
    h(
      "div.note.warn",
      h("p", "This leaves cash below zero. They cannot buy until it is made up:"),
      h("ul", debtors.slice(0, MOST_SHOWN).map(line)),
      debtors.length > MOST_SHOWN && h("p", `And ${debtors.length - MOST_SHOWN} more.`),
    )
  );
}

function holders(preview, nameOf) {
  const { items, isCorrection } = preview;
  if (!items.length) return h("p.muted", "Nobody's cash changes.");
  const titles = ["Who", isCorrection ? "Cash changes by" : "Paid now", "Gain or loss overall"];
  const row = ({ userId, amount, profit }) =>
    h(
      "tr",
      h("td", nameOf(userId)),
      h("td", isCorrection ? signed(parse(amount)) : cash(amount)),
      h("td", signed(parse(profit))),
    );
  const head = h(
    "tr",
    titles.map((title) => h("th", { scope: "col" }, title)),
  );
  return [
    h(
      "div.scrolls",
      { tabindex: 0, role: "group", "aria-label": "Gains and losses" },
      h("table.payouts", h("thead", head), h("tbody", mostAffected(preview).map(row))),
    ),
    items.length > MOST_SHOWN && h("p.hint", `These are the ${MOST_SHOWN} most affected.`),
    // A phone draws no scroll bar, and the losers are at the bottom.
    items.length > ALWAYS_IN_VIEW && h("p.hint", "Winners first. Scroll the list for the rest."),
  ];
}

export const previewOf = (preview, nameOf) => [
  preview.result.outcome in WARNINGS && h("p.note", WARNINGS[preview.result.outcome]),
  owing(preview, nameOf),
  holders(preview, nameOf),
  preview.items.length > 0 &&
    figures("facts", [
      [
        preview.isCorrection ? "Changes hands" : `In all, to ${plural(preview.holders, "holder")}`,
        h("b", cash(preview.total)),
      ],
    ]),
];
