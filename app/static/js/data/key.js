// Where this browser keeps its key. Nothing is in a cookie, so no other site can make it send one.

const NAME = "oddsmith.key";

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
  (thisTabOnly ? sessionStorage : localStorage).setItem(NAME, newKey);
  restart(address);
}

export function dropKey(address) {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(NAME) === key) storage.removeItem(NAME);
  }
  restart(address);
}

export const dropEndedKey = () =>
  dropKey(`#/sign-in?${new URLSearchParams({ ended: 1, next: location.hash })}`);

addEventListener("storage", (event) => {
  if (event.key === NAME && !sessionStorage.getItem(NAME)) restart(location.hash);
});
