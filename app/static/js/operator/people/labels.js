// How a user is named and their standing is told, on the operator's pages.

import { h } from "../../ui/dom.js";
import { badge } from "../../ui/parts.js";

export const ROLES = { trader: "Trader", operator: "Operator" };
export const POLL_MS = 4000; // No stream tells of what other operators do.

export const userPath = (userId, rest = "") => `/v1/users/${encodeURIComponent(userId)}${rest}`;
export const userAddress = (userId) => `#/operator/users/${encodeURIComponent(userId)}`;

export const userLink = ({ userId, name }) => [
  h("a.title", { href: userAddress(userId) }, name || userId),
  name && h("p.hint", userId),
];

export function standing({ suspended, joined }) {
  if (suspended) return badge("Suspended", "no");
  return joined ? badge("Active", "yes") : badge("Not joined yet");
}
