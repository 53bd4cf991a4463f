// The ledger and the balances as files, with the columns that the command line gives them.

import { everyItem, get } from "../../data/api.js";
import { downloadCsv } from "../../ui/copy.js";
import { h } from "../../ui/dom.js";
import { invalid, timeField, timeIn } from "../../ui/fields.js";
import { form } from "../../ui/form.js";
import { plural } from "../../words.js";

export const csvTime = (time) => new Date(time).toISOString().replace("Z", "+00:00");

const LEDGER = {
  Line: (line) => line.id,
  Account: (line) => line.userId,
  Time: (line) => csvTime(line.time),
  Kind: (line) => line.kind,
  Amount: (line) => line.amount,
  Market: (line) => line.market,
  Quantity: (line) => line.quantity,
  Trade: (line) => line.tradeId,
  Transfer: (line) => line.txnId,
  Event: (line) => line.event,
  Action: (line) => line.action,
  Side: (line) => line.side,
  Price: (line) => line.price,
  "Balance after": (line) => line.balanceAfter,
  Memo: (line) => line.memo,
  Order: (line) => line.orderId,
};
const BALANCES = { Account: (each) => each.userId, Balance: (each) => each.balance };

/** No later than the last line, so that trading cannot add to it. The browser's clock may be off. */
async function fixedEnd(wanted) {
  const [last] = (await get("/v1/ledger", { limit: 1 })).items;
  const end = last ? new Date(Date.parse(last.time) + 1).toISOString() : wanted;
  return wanted && wanted < end ? wanted : end;
}

const fileName = (...parts) => `${parts.filter(Boolean).join("_").replaceAll(":", "")}.csv`;

export const ledgerForm = () =>
  form(
    [
      h("p.muted", "Every movement of cash, oldest first, as a file for a spreadsheet."),
      timeField("From", "from", null, "From the start, if empty."),
      timeField("Until", "to", null, "Not included. Until now, if empty."),
    ],
    h("button.button", "Download the ledger"),
    async (values) => {
      const [from, wanted] = [timeIn(values, "from"), timeIn(values, "to")];
      if (from && wanted && wanted <= from) throw invalid("to", "must be later than the start");
      const to = await fixedEnd(wanted);
      const isPastTheEnd = from && to && to <= from;
      const lines = isPastTheEnd
        ? []
        : await everyItem("/v1/ledger", { from, to, order: "oldest" });
      if (!lines.length) return "No cash moved in that period.";
      downloadCsv(fileName("ledger", values.from, values.to), LEDGER, lines);
      return `Downloaded ${plural(lines.length, "line")}.`;
    },
  );

export const balancesForm = () =>
  form(
    [
      h("p.muted", "Everyone's cash, with what is in open orders, as a file for a spreadsheet."),
      timeField("At", "at", null, "Now, if empty."),
    ],
    h("button.button", "Download the balances"),
    async (values) => {
      const balances = await everyItem("/v1/balances", {
        at: await fixedEnd(timeIn(values, "at")),
      });
      if (!balances.length) return "There are no accounts yet.";
      downloadCsv(fileName("balances", values.at), BALANCES, balances);
      return `Downloaded ${plural(balances.length, "balance")}.`;
    },
  );
