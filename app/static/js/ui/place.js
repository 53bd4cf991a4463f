// What Back brings back: a page's search, its filters, a half-filled form, and how far it was scrolled.

const places = new Map();
const MOST_PLACES = 100;

function here() {
  if (!history.state?.place) history.replaceState({ place: `${Math.random()}` }, "");
  const { place } = history.state;
  if (!places.has(place)) places.set(place, {});
  if (places.size > MOST_PLACES) places.delete(places.keys().next().value);
  return places.get(place);
}

/** An object for the page that is being built to write in. Coming back to it finds the same one. */
export const kept = (name, initial = {}) => (here()[name] ??= initial);

/** Lists load after their page shows, so this keeps trying as it grows, until the person scrolls. */
export function restoreScroll(signal) {
  const scroll = kept("scroll", { top: 0 });
  const [{ top }, address] = [scroll, location.href];
  const growth = new ResizeObserver(goThere);
  let isRestoring = true;

  function goThere() {
    scrollTo(0, top);
    if (Math.abs(scrollY - top) < 1) stop();
  }
  function stop() {
    growth.disconnect();
    isRestoring = false;
  }
  growth.observe(document.body);
  goThere();
  for (const name of ["wheel", "touchstart", "keydown", "pointerdown"])
    addEventListener(name, stop, { signal });
  signal.addEventListener("abort", stop);
  const note = () => !isRestoring && location.href === address && (scroll.top = scrollY);
  addEventListener("scroll", note, { signal });
}

history.scrollRestoration = "manual";
