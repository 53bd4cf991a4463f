// The ways in which an operator names a result, and how each is said to the API.

import { cash, parse, plain, sum } from "../../money.js";
import { h } from "../../ui/dom.js";
import { choice, decimalField, decimalIn, field, invalid, select } from "../../ui/fields.js";

const named = (label, outcome) => ({ label, read: () => ({ outcome }) });

function shareIn(values, name, payout) {
  const decimal = decimalIn(values, name);
  if (decimal === null) return null;
  const share = parse(decimal);
  if (share === null || share < 0n || share > payout)
    throw invalid(name, `must be from 0 to ${cash(payout)}, with at most 4 decimal places`);
  return share;
}

const marketWays = (payout) => ({
  yes: named("YES", "yes"),
  no: named("NO", "no"),
  split: {
    label: "Split",
    fields: decimalField("Amount for each YES", "yesValue", {
      hint: `From 0 to ${cash(payout)}. Each NO gets the rest.`,
    }),
    read(values) {
      const share = shareIn(values, "yesValue", payout);
      return share === null ? null : { yesValue: plain(share) };
    },
  },
  refund: named("Refund", "refund"),
  void: named("Void", "void"),
});

const byValue = () => ({
  label: "Number",
  fields: field("The number", "value", { hint: "The range that holds it wins." }),
  read: (values) => decimalIn(values, "value") && { value: decimalIn(values, "value") },
});

const eventWays = (payout, markets) => ({
  ...(markets[0].below !== null && { value: byValue() }),
  winner: {
    label: "One winner",
    fields: select("Winner", "winner", [
      ["", "Choose…"],
      ...markets.map(({ market, title }) => [market, title]),
    ]),
    read: ({ winner }) => (winner ? { winner } : null),
  },
  shares: {
    label: "Shared",
    fields: [
      h("p.hint", `Share ${cash(payout)} among them: what each one's YES pays. Empty means 0.`),
      h(
        "div.shares",
        markets.map(({ title }, index) => decimalField(title, `share ${index}`)),
      ),
    ],
    read(values) {
      const shares = markets.map((_, index) => shareIn(values, `share ${index}`, payout) ?? 0n);
      const total = sum(shares, (share) => share);
      if (!total) return null;
      if (total !== payout)
        throw invalid("shares", `add up to ${cash(total)}, and must add up to ${cash(payout)}`);
      const given = markets.map(({ market }, index) => [market, plain(shares[index])]);
      return { yesValues: Object.fromEntries(given.filter((_, index) => shares[index])) };
    },
  },
  refund: named("Refund", "refund"),
});

/** `read` gives the result that the form names, or null while it names none. */
export function resultFields({ payout, markets }) {
  const ways = markets ? eventWays(parse(payout), markets) : marketWays(parse(payout));
  const first = markets ? Object.keys(ways)[0] : null;
  const panels = Object.entries(ways)
    .filter(([, way]) => way.fields)
    .map(([name, way]) => h("div.stack", { "data-way": name, hidden: name !== first }, way.fields));
  const labels = Object.fromEntries(Object.entries(ways).map(([name, way]) => [name, way.label]));
  const onPick = (name) => panels.forEach((panel) => (panel.hidden = panel.dataset.way !== name));
  return {
    node: [choice("Result", "way", labels, { value: first, onPick }), panels],
    read: (values) => ways[values.way]?.read(values) ?? null,
  };
}
