import { exchange } from "../../data/session.js";
import { cash, parse } from "../../money.js";
import { copyField } from "../../ui/copy.js";
import { ask, dangerButton, tell } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { decimalIn, field, timeField, timeIn, userIdField } from "../../ui/fields.js";
import { actionButton } from "../../ui/form.js";
import { pagedTable } from "../../ui/paged.js";
import { badge } from "../../ui/parts.js";
import { buttons, lead, text } from "../../ui/table.js";
import { capital, count, deadline } from "../../words.js";
import { operatorHeading } from "../frame.js";
import { POLL_MS } from "./labels.js";
import { change, maker } from "./writes.js";

const PATH = "/v1/invitations";
const TONES = { open: "yes", used: "info" };
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

const whom = ({ name, userId }) => name || userId || "Anyone with the link";

export const localLinkWarning = (url) =>
  LOOPBACK.test(new URL(url).hostname) &&
  h(
    "p.note.warn",
    `Links to ${new URL(url).host} work only on the exchange's own computer. For others, ` +
      "make them while you are at the address that they will use, or set ODDSMITH_PUBLIC_URL.",
  );

export function invitationsPage({ signal }) {
  const reload = () => list.reload();
  const revoke = (invitation) =>
    ask(
      `Revoke “${whom(invitation)}”?`,
      h("p", "The link stops working. Anyone who has joined by it stays."),
      dangerButton("Revoke"),
      () => change("DELETE", `${PATH}/${invitation.invitationId}`, undefined, reload),
    );
  const list = pagedTable({
    path: PATH,
    signal,
    everyMs: POLL_MS,
    keyOf: (each) => each.invitationId,
    whenEmpty: "Nobody is invited yet. Each invitation is a link that you pass on yourself.",
    columns: [
      lead("For", (each) => [
        h("b", whom(each)),
        each.name && h("p.hint", each.userId ?? "Anyone with the link"),
      ]),
      text("Status", ({ status }) => badge(capital(status), TONES[status])),
      text("Used", ({ uses, usesLeft }) => `${count(uses - usesLeft)} of ${count(uses)}`),
      text("Expires", (each) => deadline(each.expiresAt)),
      buttons((each) => each.status === "open" && actionButton("Revoke", () => revoke(each))),
    ],
  });
  return [
    operatorHeading("invitations", "Invitations"),
    h(
      "div.actions.wrapping",
      actionButton("Invite a person", () => invitePerson(reload), { look: "primary" }),
      actionButton("Make a shared link", () => inviteMany(reload), { look: "quiet" }),
      h("a.button", { href: "#/operator/invitations/import" }, "Import a list"),
    ),
    h("section.card", list.node),
  ];
}

const invitePerson = (onMade) =>
  invite("Invite a person", onMade, [
    field("Name", "name", { maxlength: 100, hint: "Optional. They can change it." }),
    userIdField({
      required: false,
      hint: "They choose one, if empty. For a user who exists, the link sets a new password.",
    }),
  ]);

const inviteMany = (onMade) =>
  invite("Make a shared link", onMade, [
    field("Label", "name", { maxlength: 100, hint: "Optional. Such as the team that it is for." }),
    field("How many may join", "uses", { inputmode: "numeric", required: true, value: "50" }),
  ]);

const isSame = (item, { userId, uses }) =>
  item.userId?.toLowerCase() === userId?.toLowerCase() && item.uses === Number(uses ?? 1);

function startingCash() {
  const gift = parse(exchange.startingBalance);
  const words = gift
    ? `Each new user starts with ${cash(gift)}.`
    : "New users start with no cash, so cannot bet until you deposit some on their page. " +
      "To invite many and give them cash in one step, import a list instead.";
  return h("p.note.info", words);
}

function invite(title, onMade, fields) {
  const make = maker(PATH, "invitationId", isSame);
  const expiry = timeField("Expires", "expiresAt", null, "In 14 days, if empty.");
  ask(title, [fields, expiry, startingCash()], "Make the link", async (values) => {
    const made = await make({
      name: values.name,
      userId: values.userId?.trim() || null,
      uses: decimalIn(values, "uses"),
      expiresAt: timeIn(values, "expiresAt"),
    });
    onMade();
    if (!made) {
      const words = "The reply that held its link was lost. Revoke it, and make another.";
      return tell("The invitation was made, but cannot be shown", h("p", words));
    }
    const hint = `Copy it now: it cannot be shown again. It works until ${deadline(made.expiresAt)}.`;
    tell("Pass this link on", [copyField("Link", made.url, hint), localLinkWarning(made.url)]);
  });
}
