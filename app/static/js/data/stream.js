// One WebSocket for the whole page. It reconnects by itself, and subscribes to what is followed.

import { dropEndedKey, key } from "./key.js";
import { Source } from "./source.js";

const SILENCE_MS = 12_000; // Two missed heartbeats.
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
const MAX_STREAMS = 1000;

/** `state` is "connecting" at first, and then "live" or "lost". */
export const connection = new Source({ state: "connecting" });

const followers = new Map();
const subscribed = new Set();
let url, socket, watchdog;
let retryMs = FIRST_RETRY_MS;

/** Gives `listener` each `data` of a stream, starting with its snapshot, until `signal` aborts. */
export function follow(name, listener, signal) {
  if (signal?.aborted) return;
  followers.set(name, (followers.get(name) ?? new Set()).add(listener));
  subscribed.delete(name); // Subscribing again brings the snapshot that the newcomer needs.
  queueMicrotask(subscribe);
  signal?.addEventListener("abort", () => {
    followers.get(name)?.delete(listener);
    if (!followers.get(name)?.size) followers.delete(name);
    queueMicrotask(subscribe);
  });
}

/** Calls `listener` each time that the stream becomes live, until `signal` aborts. */
export const whenLive = (listener, signal) =>
  connection.watch(() => connection.state === "live" && listener(), signal);

export function connect(streamUrl = url) {
  // The exchange may not have been told of the TLS that its proxy adds.
  const isSecure = location.protocol === "https:";
  url = isSecure
    ? streamUrl.replace(`ws://${location.host}/`, `wss://${location.host}/`)
    : streamUrl;
  socket = new WebSocket(url);
  socket.onopen = () => {
    if (key) send({ method: "auth", key });
    subscribe();
  };
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = lose;
  expectMessage();
}

const send = (message) => socket.send(JSON.stringify(message));

function subscribe() {
  if (socket?.readyState !== WebSocket.OPEN) return;
  const dropped = [...subscribed].filter((name) => !followers.has(name));
  dropped.forEach((name) => subscribed.delete(name));
  const room = MAX_STREAMS - subscribed.size;
  const added = [...followers.keys()].filter((name) => !subscribed.has(name)).slice(0, room);
  added.forEach((name) => subscribed.add(name));
  if (dropped.length) send({ method: "unsubscribe", streams: dropped });
  if (added.length) send({ method: "subscribe", streams: added });
}

function receive({ type, payload, stream, data }) {
  if (type === "ERROR") return key && payload.code === "UNAUTHENTICATED" ? dropEndedKey() : lose();
  if (!stream) return;
  expectMessage();
  retryMs = FIRST_RETRY_MS;
  if (connection.state !== "live") connection.change({ state: "live" });
  for (const listener of followers.get(stream) ?? []) listener(data);
}

function expectMessage() {
  clearTimeout(watchdog);
  watchdog = setTimeout(lose, SILENCE_MS);
}

function lose() {
  clearTimeout(watchdog);
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  subscribed.clear();
  if (connection.state !== "lost") connection.change({ state: "lost" });
  // The random part keeps every browser from coming back to a restarted gateway at once.
  setTimeout(() => connect(), retryMs * (0.5 + Math.random() / 2));
  retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
}
