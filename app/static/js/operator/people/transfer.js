import { postOnce } from "../../data/once.js";
import { cash, parse, plain } from "../../money.js";
import { ask } from "../../ui/dialog.js";
import { decimalField, decimalIn, field, invalid } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";

/** A button that asks for an amount and moves it, once. With no `userId`, it is about the fees. */
export function transferButton({ verb, title, path, userId, onDone }) {
  async function move(values) {
    const amount = parse(decimalIn(values, "amount"));
    if (amount === null || amount <= 0n)
      throw invalid("amount", "must be above 0, with at most 4 decimal places");
    const body = { userId, amount: plain(amount), memo: values.memo.trim() || undefined };
    const { available, duplicate } = await postOnce(path, "txnId", body).finally(onDone);
    return duplicate
      ? `${cash(amount)} was moved, once.`
      : `${cash(amount)} was moved. ${cash(available)} is now available.`;
  }
  const fields = () => [
    decimalField("Amount", "amount", { required: true }),
    field("Memo", "memo", {
      maxlength: 200,
      hint: `Optional. It shows in ${userId ? "their statement" : "the ledger"}.`,
    }),
  ];
  return actionButton(verb, () => ask(title, fields(), verb, move));
}
