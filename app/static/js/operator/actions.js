import { fullTitle } from "../market/labels.js";
import { h } from "../ui/dom.js";
import { pagedTable } from "../ui/paged.js";
import { lead, time } from "../ui/table.js";
import { operatorHeading } from "./frame.js";
import { namer } from "./questions/people.js";
import { addressOf, current, idOf, pathOf } from "./questions/question.js";
import { sentence } from "./questions/sentences.js";

const NOT_PEOPLE = { "(operator)": "The operator's key", "(celery)": "A program" };

export function actionsPage({ signal }) {
  const questions = new Map();
  const [names, askedFor] = [namer(), new Set()];

  function called(userId) {
    if (!askedFor.has(userId)) names.learn([userId]).then(() => list.change());
    askedFor.add(userId);
    return NOT_PEOPLE[userId] ?? names.of(userId);
  }

  /** The question if it has been read. If not, it is asked for, and the list is drawn again. */
  function known(named) {
    const path = pathOf(named);
    if (!questions.has(path)) {
      questions.set(path, null);
      current(named).then(
        (question) => (questions.set(path, question), list.change()),
        () => questions.delete(path),
      );
    }
    return questions.get(path);
  }
  const titleFor = (named) => (known(named) ? fullTitle(known(named)) : idOf(named));
  function told({ operator, type, detail }) {
    const words = sentence(type, {
      ...detail,
      who: detail.userId ? called(detail.userId) : undefined,
      link: (title = titleFor(detail)) => h("a", { href: addressOf(detail) }, title),
      titleOf: (id) => known(detail)?.markets?.find(({ market }) => market === id)?.title ?? id,
    });
    return [h("b", called(operator)), " ", words, "."];
  }

  const { node, list } = pagedTable({
    path: "/v1/operator-actions",
    columns: [lead("Action", told), time("Time", "time")],
    whenEmpty: "No operator has acted yet.",
    signal,
  });
  return [operatorHeading("actions", "Record of actions"), h("section.card", node)];
}
