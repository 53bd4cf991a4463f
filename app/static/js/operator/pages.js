// The operator's pages about markets, by address.

import { actionsPage } from "./actions.js";
import { operatorMarketsPage } from "./markets.js";
import { operatorProposalsPage } from "./questions/proposals.js";

export const OPERATOR_PAGES = [
  ["operator(?:/markets)?", operatorMarketsPage],
  ["operator/proposals", operatorProposalsPage],
  ["operator/actions", actionsPage],
];
