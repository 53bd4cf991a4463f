import { get } from "../data/api.js";
import { anyMarket } from "../data/markets.js";
import { reading } from "../data/reading.js";
import { h, live } from "./dom.js";
import { actionButton } from "./form.js";
import { shown } from "./parts.js";
import { kept } from "./place.js";
import { table } from "./table.js";

const PAGE_SIZE = 48;
const LARGEST_PAGE = 1000;

/**
 * One of the API's lists, kept fresh, with a button for more. `view` draws the items, which `adopt`
 * has had first. `on` and `everyMs` are as for `reading`. `reload` reads again, with any changes to
 * the query. The `query` that it returns is as the person left it, if they have come Back.
 */
export function paged(path, { query: given, adopt = (item) => item, view, signal, ...when }) {
  const state = kept(`list ${path}`, { query: { ...given }, wanted: PAGE_SIZE });

  async function load(askedAt) {
    const [query, items] = [{ ...state.query }, []];
    let next = null;
    do {
      const limit = Math.min(state.wanted - items.length, LARGEST_PAGE);
      const page = await get(path, { ...query, limit, cursor: next });
      items.push(...page.items.map((item) => adopt(item, askedAt)));
      next = page.next;
    } while (next && items.length < state.wanted);
    return { items, next, query };
  }
  const list = reading(load, { signal, ...when });

  function reload(changes) {
    if (!changes) return list.reload();
    Object.assign(state.query, changes);
    state.wanted = PAGE_SIZE;
    return list.restart();
  }
  function showMore() {
    state.wanted += PAGE_SIZE;
    return list.reload();
  }
  const node = live(h("div.paged"), [list, anyMarket], signal, () =>
    shown(list, ({ items, next, query }) => [
      view(items, query),
      next && actionButton("Show more", showMore, { look: "more" }),
    ]),
  );
  return { node, reload, query: state.query, list };
}

export const pagedTable = ({ path, columns, keyOf, whenEmpty, ...options }) =>
  paged(path, { ...options, view: (rows) => table(columns, rows, { keyOf, whenEmpty }) });
