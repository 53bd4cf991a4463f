// What one webhook was sent, and sending it again.

import { everyItem, Refusal } from "../../data/api.js";
import { fullTitle } from "../../market/labels.js";
import { h } from "../../ui/dom.js";
import { choice } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { pagedTable } from "../../ui/paged.js";
import { badge } from "../../ui/parts.js";
import { buttons, lead, text, time } from "../../ui/table.js";
import { toast } from "../../ui/toast.js";
import { count, plural } from "../../words.js";
import { operatorHeading } from "../frame.js";
import { POLL_MS } from "./labels.js";
import { hostOf, TOPICS, WEBHOOKS } from "./webhooks.js";
import { change } from "./writes.js";

const STATUSES = { "": "All", pending: "Waiting", failed: "Failed", delivered: "Arrived" };
const TONES = { pending: "warn", failed: "no", delivered: "yes" };

export async function deliveriesPage({ id, signal }) {
  const webhook = (await everyItem(WEBHOOKS)).find((each) => each.webhookId === id);
  if (!webhook) throw new Refusal({ code: "NOT_FOUND", message: "there is no such webhook" });

  async function resend(body) {
    const sent = await change("POST", `${WEBHOOKS}/${id}/resend`, body, () => list.reload());
    toast(sent.count ? `Sending ${plural(sent.count, "message")} again.` : "None has failed.");
  }
  const list = pagedTable({
    path: `${WEBHOOKS}/${id}/deliveries`,
    signal,
    everyMs: POLL_MS,
    keyOf: (each) => each.deliveryId,
    whenEmpty: "No such messages.",
    columns: [
      lead("Message", ({ topic, payload, status, lastError }) => [
        h("b", TOPICS[topic] ?? topic),
        h("p.hint", fullTitle(payload.data ?? {})),
        status !== "delivered" && lastError && h("p.hint.loss", lastError),
      ]),
      text("Status", ({ status }) => badge(STATUSES[status], TONES[status])),
      text("Tries", (each) => count(each.attempts)),
      time("Time", "createdAt"),
      buttons(
        ({ status, deliveryId }) =>
          status === "failed" && actionButton("Send again", () => resend({ deliveryId })),
      ),
    ],
  });
  const onPick = (status) => list.reload({ status });
  return [
    operatorHeading("webhooks", `Deliveries to ${hostOf(webhook)}`),
    h(
      "div.filters",
      choice("Status", "status", STATUSES, { value: list.query.status, onPick }),
      actionButton("Send all failed again", () => resend({})),
    ),
    h("section.card", list.node),
  ];
}
