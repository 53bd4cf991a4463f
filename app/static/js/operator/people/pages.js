// The operator's pages about people, their cash and the service, by address.

import { cashPage } from "./cash.js";
import { deliveriesPage } from "./deliveries.js";
import { healthPage } from "./health.js";
import { importPage } from "./import.js";
import { invitationsPage } from "./invitations.js";
import { userPage } from "./user.js";
import { usersPage } from "./users.js";
import { webhooksPage } from "./webhooks.js";

export const PEOPLE_PAGES = [
  ["operator/users", usersPage],
  ["operator/users/((?:[\\w.@+'-]|%40|%2B|%27)+)", userPage],
  ["operator/invitations", invitationsPage],
  ["operator/invitations/import", importPage],
  ["operator/(?:cash|fees)", cashPage],
  ["operator/webhooks", webhooksPage],
  ["operator/webhooks/([\\w-]+)", deliveriesPage],
  ["operator/health", healthPage],
];
