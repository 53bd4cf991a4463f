// Where this browser keeps its key. The API reads no cookie, so no other site can make it send one.

const NAME = "oddsmith.key";

// Single sign-on hands its session over in a cookie, which keeps it out of addresses and logs.
function takeHandover() {
  const isHttps = location.protocol === "https:";
  const start = `${isHttps ? "__Host-" : ""}oddsmith.handover=`;
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(start));
  if (!cookie) return;
  document.cookie = `${start}; Max-Age=0; Path=/${isHttps ? "; Secure" : ""}`;
  keepSession(cookie.slice(start.length));
}

function keepSession(newKey) {
  sessionStorage.removeItem(NAME);
  localStorage.setItem(NAME, newKey);
}

takeHandover();

export const key = sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

let isRestarting = false;

// A fresh page, so that nothing of one user's stays in memory for the next.
function restart(address) {
  if (isRestarting) return;
  isRestarting = true;
  history.replaceState(null, "", address);
  location.reload();
}

/** A session is shared by the browser's tabs. A pasted key never expires, so it stays in this one. */
export function adoptKey(newKey, address, { thisTabOnly = false } = {}) {
  if (thisTabOnly) sessionStorage.setItem(NAME, newKey);
  else keepSession(newKey);
  restart(address);
}

export function dropKey(address) {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(NAME) === key) storage.removeItem(NAME);
  }
  restart(address);
}

let isSigningOut = false;

/** From now on, the end of this key is no surprise, and needs no explaining. */
export function expectEnd() {
  isSigningOut = true;
}

export function dropEndedKey() {
  if (isSigningOut) return dropKey("#/");
  const next = location.hash;
  const needsNoKey = next.startsWith("#/join/");
  dropKey(needsNoKey ? next : `#/sign-in?${new URLSearchParams({ ended: 1, next })}`);
}

addEventListener("storage", (event) => {
  if (event.key === NAME && !sessionStorage.getItem(NAME)) restart(location.hash);
});
