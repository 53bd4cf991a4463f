import { get, ignoreRefusal } from "../data/api.js";
import { Source } from "../data/source.js";
import { h, live } from "../ui/dom.js";
import { card, empty, figures } from "../ui/parts.js";
import { count, plural, second, spelledOut } from "../words.js";
import { operatorHeading } from "./frame.js";

const POLL_MS = 2000;

export function healthPage({ signal }) {
  const latest = new Source({ status: null, error: null });
  async function poll() {
    if (signal.aborted) return;
    await get("/v1/status").then(
      (status) => latest.change({ status, error: null, readAt: Date.now() }),
      (error) => ignoreRefusal(error) ?? latest.change({ error }),
    );
    setTimeout(poll, POLL_MS);
  }
  poll();
  const flower = () =>
    /^https?:/.test(latest.status?.flowerUrl) &&
    h(
      "a.button.quiet",
      { href: latest.status.flowerUrl, target: "_blank", rel: "noopener" },
      "Open Flower",
    );
  return [
    operatorHeading("health", "Health", live(h("span"), [latest], signal, flower)),
    live(h("div.stack", { role: "status" }), [latest], signal, () => verdict(latest)),
    live(h("div"), [latest], signal, () =>
      latest.status ? readings(latest) : !latest.error && empty("Loading…"),
    ),
  ];
}

function verdict({ status, error }) {
  if (error) return h("p.note.bad", `The status cannot be read. ${error.message}`);
  if (!status) return null;
  const notes = [
    ...status.problems.map((text) => h("p.note.bad", text)),
    ...status.warnings.map((text) => h("p.note.warn", text)),
  ];
  return notes.length ? notes : h("p.note.good", "All is well.");
}

function readings({ status, error, readAt }) {
  const within = (ms) => (ms === null ? "–" : `≤ ${count(ms)} ms`);
  const tail =
    status.latencyP99Ms === null
      ? "No commands lately"
      : `99th percentile ${within(status.latencyP99Ms)}`;
  return h(
    error ? "div.stack.stale" : "div.stack",
    figures("tiles", [
      [
        "Orders a second",
        count(status.ordersPerSecond),
        `${count(status.commandsPerSecond)} commands of all kinds`,
      ],
      ["Median latency", within(status.latencyMedianMs), tail],
      [
        "Database lag",
        count(status.persistenceLag),
        `Entries not yet in SQL (${plural(status.unsavedRows, "row")})`,
      ],
      ["Dead letters", count(status.deadLetters), "Commands that made the engine fail"],
    ]),
    h(
      "div.halves",
      card(
        "Queue lengths",
        figures(
          "facts",
          Object.entries(status.queues).map(([name, length]) => [spelledOut(name), count(length)]),
        ),
      ),
      card(
        "Matcher",
        figures("facts", [
          ["Leader", status.leader ?? "None"],
          ["Failovers", count(status.failovers)],
        ]),
      ),
    ),
    h("p.hint", `Read at ${second(readAt)}. Rates and latency cover the last 10 seconds.`),
  );
}
