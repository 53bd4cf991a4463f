// What an import of people shows: the rows to mend, the plan, and what was done.

import { exchange } from "../../data/session.js";
import { cash, parse } from "../../money.js";
import { downloadCsv } from "../../ui/copy.js";
import { h } from "../../ui/dom.js";
import { actionButton, form } from "../../ui/form.js";
import { badge, card, figures } from "../../ui/parts.js";
import { lead, number, table, text } from "../../ui/table.js";
import { capital, count, plural } from "../../words.js";
import { csvTime } from "./books.js";
import { localLinkWarning } from "./invitations.js";

// The reader's advice names the command line's options, which are this form's fields.
const ADVICE = [
  [/name its encoding, .*/, "choose what it was saved as, above"],
  [/\(--decimal (\w+)\)/g, "(with a decimal $1)"],
  [/pass the option that fits/, "choose the decimal mark under More options"],
  [/pass over one with --ignore-column .*/, "pass over unknown columns under More options"],
  [/pass --match-by-id/, "match by username under More options"],
  [/with `oddsmith users edit`/, "on their page"],
];

const reworded = (cause) =>
  capital(ADVICE.reduce((words, [from, to]) => words.replace(from, to), cause));

const people = (number) => (number === 1 ? "1 person" : `${count(number)} people`);

export const problemsCard = ({ problems }) =>
  card(
    `${plural(problems.length, "row")} to mend`,
    h("p.muted", "Nobody is imported until every row is right. Mend the file and choose it again."),
    h(
      "ul.problems",
      problems.flatMap(({ line, causes }) =>
        causes.map((cause) => h("li.note.bad", h("b", `Row ${line}: `), reworded(cause))),
      ),
    ),
  );

const PEOPLE = [
  lead("Person", ({ name, userId, email }) => [
    h("b", name || userId),
    h("p.hint", [name && userId, email !== userId && email].filter(Boolean).join(" · ")),
  ]),
  number("Row", (person) => person.line),
  number("Balance", (person) => cash(person.balance)),
  text("Account", ({ exists }) => (exists ? badge("Exists") : badge("New", "yes"))),
];

export function planCard(plan, run) {
  const gift = parse(exchange.startingBalance);
  const isPenniless = (person) => !person.exists && !gift && !Number(person.balance);
  const penniless = plan.people.filter(isPenniless).length;
  const notes = [
    penniless > 0 &&
      `${people(penniless)} would have no cash to bet with. To give some, fill in Starting balance.`,
    ...plan.unreadColumns.map((heading) => `The column “${heading}” is not read.`),
    ...plan.repeats.map(({ line, first }) => `Row ${line} repeats row ${first}, and counts once.`),
    gift > 0n && `This exchange also gives each new user ${cash(gift)}.`,
  ];
  return card(
    "Every row is right",
    form(
      [
        notes.filter(Boolean).map((words) => h("p.note.info", words)),
        h(
          "div.scrolls.tall",
          { tabindex: 0, role: "group", "aria-label": "People" },
          table(PEOPLE, plan.people, {}),
        ),
        h("p.muted", "Checking has changed nothing, and it is safe to import a file twice."),
      ],
      `Import ${people(plan.people.length)}`,
      run,
    ),
  );
}

const LINKS = {
  User: (link) => link.userId,
  Name: (link) => link.name,
  Email: (link) => link.email,
  Link: (link) => link.url,
  Expires: (link) => csvTime(link.expiresAt),
  Invitation: (link) => link.invitationId,
};

export function doneCard({ done: { created, existing, funded, keptBalance, links } }) {
  const download = () => downloadCsv("invitations.csv", LINKS, links);
  return card(
    "Imported",
    h(
      "div.stack",
      figures("facts.narrow", [
        ["Users created", count(created)],
        ["Existed already", count(existing)],
        ["Balances given", count(funded)],
        ["Links made", count(links.length)],
      ]),
      keptBalance.length > 0 &&
        h(
          "p.note.warn",
          `An earlier import gave a different balance to ${people(keptBalance.length)}, such as ` +
            `${keptBalance[0]}, and that stands. To give more, deposit on their page.`,
        ),
      links.length > 0 && [
        localLinkWarning(links[0].url),
        h(
          "p",
          "Download the links before you leave, and send each person only their own. " +
            "If you lose them, import the file again: links that you have sent go on working.",
        ),
        h("div.actions.links", actionButton("Download the links", download, { look: "primary" })),
      ],
    ),
  );
}
