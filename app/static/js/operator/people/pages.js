// The operator's pages about people, their cash and the service, by address.

import { feesPage, userCashPage } from "../cash.js";
import { healthPage } from "../health.js";
import { usersPage } from "../users.js";

export const PEOPLE_PAGES = [
  ["operator/users", usersPage],
  ["operator/users/((?:[\\w.@+'-]|%40|%2B|%27)+)", userCashPage],
  ["operator/fees", feesPage],
  ["operator/health", healthPage],
];
