// The operator's pages about markets, by address.

import { actionsPage } from "./actions.js";
import { operatorMarketsPage } from "./markets.js";

export const OPERATOR_PAGES = [
  ["operator(?:/markets)?", operatorMarketsPage],
  ["operator/actions", actionsPage],
];
