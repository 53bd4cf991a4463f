// What a ticket holds. Back brings it back, and so does a reload or signing in, which is a reload too.

import { me } from "../data/session.js";
import { kept } from "../ui/place.js";

const SLOT = "oddsmith.ticket";

let latest = JSON.parse(sessionStorage.getItem(SLOT));
if (latest?.address !== location.hash && !location.hash.startsWith("#/sign-")) latest = null;
let isFromBefore = true;

addEventListener("pagehide", () => sessionStorage.setItem(SLOT, JSON.stringify(latest)));

/** As `kept`. A stranger's ticket passes to whoever signs in, but a user's only to that user. */
export function savedTicket(initial) {
  const [address, { userId }] = [location.hash, me];
  const isOwn =
    isFromBefore && latest?.address === address && [null, userId].includes(latest.userId);
  const saved = kept("ticket", isOwn ? latest.saved : initial);
  [latest, isFromBefore] = [{ address, userId, saved }, false];
  return saved;
}
