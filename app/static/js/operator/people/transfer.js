import { Refusal } from "../../data/api.js";
import { postOnce, slotFor } from "../../data/once.js";
import { cash } from "../../money.js";
import { ask } from "../../ui/dialog.js";
import { decimalField, field, invalid } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { amountIn } from "../questions/terms.js";

/** A button that asks for an amount and moves it, once. With no `userId`, it is about the fees. */
export function transferButton({ verb, title, path, userId, onDone }) {
  const moved = path === "/v1/deposits" ? "deposited" : "withdrawn";

  /** `tried` is what this dialog has sent. The same from another may be meant as a new transfer. */
  async function move(values, tried) {
    const amount = amountIn(values, "amount");
    if (!amount) throw invalid("amount", "is needed");
    const body = { userId, amount, memo: values.memo.trim() || undefined };
    const slot = slotFor(path, JSON.stringify(body));
    const followsOldTry = slot in sessionStorage && !tried.has(slot);
    tried.add(slot);
    const { available, duplicate } = await postOnce(path, "txnId", body).finally(onDone);
    if (duplicate && followsOldTry)
      throw new Refusal({
        message:
          `Nothing was ${moved} just now: an earlier try for ${cash(amount)}, which got no ` +
          `answer, had gone through. To ${verb.toLowerCase()} that much more, press “${verb}” again`,
      });
    const outcome = duplicate ? ", once." : `. ${cash(available)} is now available.`;
    return `${cash(amount)} was ${moved}${outcome}`;
  }
  const fields = () => [
    decimalField("Amount", "amount", { required: true }),
    field("Memo", "memo", {
      maxlength: 200,
      hint: `Optional. It shows in ${userId ? "their statement" : "the ledger"}.`,
    }),
  ];
  return actionButton(verb, () => {
    const tried = new Set();
    ask(title, fields(), verb, (values) => move(values, tried));
  });
}
