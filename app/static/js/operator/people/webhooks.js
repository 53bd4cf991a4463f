import { copyField } from "../../ui/copy.js";
import { ask, dangerButton, tell } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { checkbox, choice, field, invalid } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { pagedTable } from "../../ui/paged.js";
import { badge } from "../../ui/parts.js";
import { buttons, lead, text } from "../../ui/table.js";
import { count } from "../../words.js";
import { operatorHeading } from "../frame.js";
import { POLL_MS } from "./labels.js";
import { change, maker } from "./writes.js";

export const WEBHOOKS = "/v1/webhooks";
export const TOPICS = {
  "market.created": "A market is made",
  "market.closing_soon": "A market closes within an hour",
  "market.closed": "A market closes",
  "market.settled": "A market is settled",
  "market.corrected": "A result is corrected",
  "market.moved": "A chance moves 10 points",
  "proposal.created": "A question is proposed",
};
const FORMATS = { slack: "Slack", standard: "JSON" };

/** The rest of a Slack address is a secret. A read-only key is given only the host. */
export const hostOf = ({ url }) => url.replace(/^https?:\/\/([^/@]*@)?/, "").split(/[/?#]/)[0];

export const topicsOf = ({ topics }) => topics.map((topic) => TOPICS[topic] ?? topic).join(" · ");

export function webhooksPage({ signal }) {
  const reload = () => list.reload();
  const remove = (webhook) =>
    ask(
      `Remove the webhook to ${hostOf(webhook)}?`,
      [h("p.muted", webhook.url), h("p", "Messages that it has not had yet are dropped.")],
      dangerButton("Remove"),
      () => change("DELETE", `${WEBHOOKS}/${webhook.webhookId}`, undefined, reload),
    );
  const list = pagedTable({
    path: WEBHOOKS,
    signal,
    everyMs: POLL_MS,
    keyOf: (each) => each.webhookId,
    whenEmpty: "None yet. A webhook tells a Slack channel or another server what happens here.",
    columns: [
      lead("Sends to", (each) => [h("b", hostOf(each)), h("p.hint", topicsOf(each))]),
      text("Format", (each) => FORMATS[each.format]),
      text("Waiting", (each) => count(each.pending)),
      text("Failed", ({ failed }) => (failed ? badge(count(failed), "no") : "0")),
      buttons((each) => [
        h("a.button.small", { href: `#/operator/webhooks/${each.webhookId}` }, "Deliveries"),
        actionButton("Remove", () => remove(each)),
      ]),
    ],
  });
  return [
    operatorHeading(
      "webhooks",
      "Webhooks",
      actionButton("New webhook", () => addWebhook(reload), { look: "primary" }),
    ),
    h("section.card", list.node),
  ];
}

function addWebhook(onMade) {
  const make = maker(WEBHOOKS, "webhookId", (item, { url }) => item.url === url);
  const usual = ["market.created", "market.settled", "market.corrected"];
  const fields = [
    field("Address", "url", {
      type: "url",
      required: true,
      hint: "That of a Slack incoming webhook, or of your own server, which gets JSON.",
    }),
    choice("Format", "format", FORMATS),
    h(
      "fieldset.topics",
      h("legend", "Send a message when"),
      Object.entries(TOPICS).map(([topic, words]) =>
        checkbox(words, topic, { checked: usual.includes(topic) }),
      ),
    ),
  ];
  ask("New webhook", fields, "Add webhook", async (values) => {
    const topics = Object.keys(TOPICS).filter((topic) => values[topic]);
    if (!topics.length) throw invalid("topics", "are all unticked; tick at least one");
    const made = await make({ url: values.url.trim(), format: values.format, topics });
    onMade();
    const use = "Your server can check each message's signature with it. Slack does not need it.";
    tell(
      "The webhook was added",
      made
        ? copyField("Secret", made.secret, `Copy it now: it cannot be shown again. ${use}`)
        : h("p", `The reply that held its secret was lost. ${use} For a new one, add it afresh.`),
    );
  });
}
