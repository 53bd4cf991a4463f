// Tells the user what happened to their orders and positions: in passing if they are watching, and
// in a notice that stays if they were away or the stream was down.

import { account } from "./data/account.js";
import { reading } from "./data/reading.js";
import { me } from "./data/session.js";
import { Source } from "./data/source.js";
import { titleOf } from "./market/labels.js";
import { cash } from "./money.js";
import { happeningsAfter, isUnasked, marksAt } from "./people/happenings.js";
import { replacements } from "./people/positions.js";
import { h, live } from "./ui/dom.js";
import { actionButton } from "./ui/form.js";
import { toast } from "./ui/toast.js";
import { count, traded } from "./words.js";

const FIRST_LOOK_BACK_MS = 7 * 86_400_000; // In a browser that has told this user nothing yet.
const EARLIEST_MS = Date.UTC(2000); // A clock that has been reset says 1970, which the API refuses.
const MOST_TOASTS = 3;
const MOST_LISTED = 5;

const [heard, notice] = [new Source(), new Source()];
let checked = null; // The account as it was at the last look.

function announce({ fills, settlements, corrections, orders }) {
  for (const fill of fills.filter(({ role }) => role === "maker")) {
    toast(`${traded(fill, cash(fill.price))}: ${titleOf(fill.market)}`);
  }
  // Told from the records, like what was missed, so that nothing is told twice.
  if (settlements.length || corrections.length || orders.some(isUnasked)) heard.change();
}

const slot = () => `oddsmith.news ${me.userId}`;
const stored = () =>
  JSON.parse(localStorage.getItem(slot())) ?? {
    marks: marksAt(Math.max(Date.now() - FIRST_LOOK_BACK_MS, EARLIEST_MS)),
    missed: [],
    more: 0,
  };

function store(fields) {
  localStorage.setItem(slot(), JSON.stringify({ ...stored(), ...fields }));
  notice.change();
}

async function check() {
  const { seq, snapshots } = account;
  if (checked?.seq !== seq) {
    const before = localStorage.getItem(slot());
    const { items, marks } = await happeningsAfter(stored().marks);
    if (localStorage.getItem(slot()) !== before) return check(); // Another tab may have told them.
    const isWatching = checked?.snapshots === snapshots && !document.hidden;
    if (isWatching && items.length <= MOST_TOASTS) {
      for (const { words, title } of items) toast(`${words}: ${title}`);
      store({ marks });
    } else {
      const all = [...stored().missed, ...items];
      const missed = all.slice(-MOST_LISTED);
      store({ marks, missed, more: stored().more + all.length - missed.length });
    }
  }
  checked = { seq, snapshots };
}

function noticeView() {
  const { missed, more } = stored();
  const line = ({ words, title, href }) => h("p", `${words}: `, h("a.title", { href }, title));
  const dismiss = actionButton("Dismiss", () => store({ missed: [], more: 0 }));
  return (
    missed.length > 0 &&
    h(
      "section.card",
      { "aria-label": "What you missed" },
      h("div.heading", h("h2", "What you missed"), dismiss),
      missed.map(line),
      more > 0 &&
        h(
          "p",
          `And ${count(more)} more, in your `,
          h("a", { href: "#/history/statement" }, "history"),
          ".",
        ),
    )
  );
}

/** Returns the function that takes each update of the account's stream. */
export function followNews() {
  const shelf = h("div.width.missed", { "aria-live": "polite" });
  document.getElementById("page").before(live(shelf, [notice], undefined, noticeView));
  addEventListener("storage", () => notice.change());
  const start = () => reading(check, { on: [heard, replacements], everyMs: 300_000 });
  replacements.addEventListener("change", start, { once: true });
  return announce;
}
