import { postOnce } from "../data/once.js";
import { cash, parse, plain } from "../money.js";
import { ask } from "../ui/dialog.js";
import { decimalField, invalid } from "../ui/fields.js";
import { actionButton } from "../ui/form.js";

/** A button that asks for an amount and moves it, once. */
export function transferButton({ verb, title, path, userId, onDone }) {
  async function move(values) {
    const amount = parse(values.amount);
    if (amount === null || amount <= 0n)
      throw invalid("amount", "must be above 0, with at most 4 decimal places");
    const { available, duplicate } = await postOnce(path, "txnId", {
      userId,
      amount: plain(amount),
    });
    onDone();
    return duplicate
      ? "That had already gone through."
      : `Done. ${cash(available)} is now available.`;
  }
  return actionButton(
    verb,
    () => ask(title, decimalField("Amount", "amount", { required: true }), verb, move),
    { look: "quiet" },
  );
}
