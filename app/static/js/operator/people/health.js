import { get } from "../../data/api.js";
import { reading } from "../../data/reading.js";
import { connection } from "../../data/stream.js";
import { h, live } from "../../ui/dom.js";
import { card, empty, figures } from "../../ui/parts.js";
import { capital, count, plural, second, spelledOut } from "../../words.js";
import { operatorHeading } from "../frame.js";
import { processesCard, restartsCard } from "./processes.js";

const POLL_MS = 2000;
const STREAM_NOTES = {
  connecting: ["warn", "This browser's live updates have not connected yet."],
  lost: ["bad", "This browser gets no live updates: their stream is down or cannot be reached."],
};

export function healthPage({ signal }) {
  const latest = reading(() => get("/v1/status"), { signal, everyMs: POLL_MS });
  const flower = () =>
    /^https?:/.test(latest.value?.flowerUrl) &&
    h(
      "a.button.quiet",
      { href: latest.value.flowerUrl, target: "_blank", rel: "noopener" },
      "Open Flower",
    );
  return [
    operatorHeading("health", "Health", live(h("span"), [latest], signal, flower)),
    live(h("div.stack.verdict", { role: "status" }), [latest, connection], signal, () =>
      verdict(latest),
    ),
    live(h("div"), [latest], signal, () =>
      latest.value ? readings(latest) : !latest.error && empty("Loading…"),
    ),
  ];
}

/** An operator needs to know which part is away, which the plain words leave out. */
const causeOf = (error) => (error.cause ? `${capital(error.cause)}.` : error.message);

function verdict({ value: status, error }) {
  const notes = [
    error && ["bad", `The status cannot be read. ${causeOf(error)}`],
    ...((!error && status?.problems) || []).map((text) => ["bad", text]),
    STREAM_NOTES[connection.state],
    ...((!error && status?.warnings) || []).map((text) => ["warn", text]),
  ].filter(Boolean);
  if (notes.length) return notes.map(([tone, text]) => h(`p.note.${tone}`, text));
  // A silence may be too new to be a problem, as just after Redis has come back.
  if (status?.processes.some((each) => each.state === "silent"))
    return h("p.note.warn", "Not every process has answered lately.");
  return status && h("p.note.good", "All is well.");
}

function readings({ value: status, error, readAt, reload }) {
  const within = (ms) => (ms === null ? "–" : `≤ ${count(ms)} ms`);
  const tail =
    status.latencyP99Ms === null
      ? "No commands lately"
      : `99th percentile ${within(status.latencyP99Ms)}`;
  return h(
    "div.stack",
    error && h("p.note.warn", `What follows is as it was at ${second(readAt)}.`),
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
    processesCard(status, () => reload()),
    restartsCard(status),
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
