import { heading, tabs } from "../ui/parts.js";
import { capital } from "../words.js";

const TABS = [
  "markets",
  "proposals",
  "users",
  "invitations",
  "cash",
  "webhooks",
  "actions",
  "health",
];
const LINKS = TABS.map((name) => [`#/operator/${name}`, capital(name)]);

/** The tabs and heading of each of the operator's pages. */
export const operatorHeading = (tab, title, ...actions) => [
  tabs("Operator", LINKS, `#/operator/${tab}`),
  heading(title, actions),
];
