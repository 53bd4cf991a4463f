import { h } from "./dom.js";
import { actionButton, field, form } from "./form.js";
import { toast } from "./toast.js";

function open(title, contentFor) {
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", title),
  );
  dialog.append(contentFor(() => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
}

/** A form in a dialog, which closes once `send` succeeds. Words that `send` returns are shown. */
export function ask(title, content, submit, send) {
  open(title, (close) => {
    const sendAndClose = async (values) => {
      const words = await send(values);
      close();
      if (typeof words === "string") toast(words);
    };
    return form(content, submit, sendAndClose, actionButton("Back", close, { look: "quiet" }));
  });
}

export const dangerButton = (text) => h("button.button.danger", text);

export function showNewKey(title, apiKey) {
  const hint = "Copy it now. It is not stored, so it cannot be shown again.";
  const onfocus = ({ target }) => target.select();
  open(title, (close) =>
    form(
      field("API key", "apiKey", { value: apiKey, readonly: true, hint, onfocus }),
      "Done",
      close,
    ),
  );
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
