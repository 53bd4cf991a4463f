import { h } from "./dom.js";

const SHOWN_MS = 6000;
const MOST_SHOWN = 3;

export function toast(text, tone = "plain") {
  const shelf = document.getElementById("toasts");
  const note = shelf.appendChild(h(`p.toast.${tone}`, text));
  if (shelf.children.length > MOST_SHOWN) shelf.firstChild.remove();
  setTimeout(() => note.remove(), SHOWN_MS);
}
