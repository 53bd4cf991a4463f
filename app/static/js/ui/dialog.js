import { copyField } from "./copy.js";
import { h, keepFocusNear } from "./dom.js";
import { actionButton, form } from "./form.js";
import { toast } from "./toast.js";

function open(title, contentFor) {
  const around = document.activeElement?.closest("section, main");
  function onclose() {
    dialog.remove();
    // The button that opened it may have gone meanwhile.
    if (document.activeElement === document.body && around?.isConnected) keepFocusNear(around);
  }
  const dialog = h("dialog", { "aria-label": title, onclose }, h("h2", title));
  dialog.append(contentFor(() => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
  // Or the Enter that opened it, held a moment too long, would confirm it too.
  if (document.activeElement.matches(".danger")) document.activeElement.nextElementSibling.focus();
}

/** A form in a dialog, which closes once `send` succeeds. Words that `send` returns are shown. */
export function ask(title, content, submit, send) {
  open(title, (close) => {
    const sendAndClose = async (values, element) => {
      const words = await send(values, element);
      close();
      if (typeof words === "string") toast(words);
    };
    return form(content, submit, sendAndClose, actionButton("Back", close, { look: "quiet" }));
  });
}

export const dangerButton = (text) => h("button.button.danger", text);

/** Shows something to read or copy, with only a button that closes it. */
export const tell = (title, content) => open(title, (close) => form(content, "Done", close));

export const showNewKey = (title, apiKey) =>
  tell(
    title,
    copyField("API key", apiKey, "Copy it now. It is not stored, so it cannot be shown again."),
  );

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
