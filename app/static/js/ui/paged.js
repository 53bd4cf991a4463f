import { get, ignoreRefusal } from "../data/api.js";
import { anyMarket } from "../data/markets.js";
import { Source } from "../data/source.js";
import { whenLive } from "../data/stream.js";
import { h, live } from "./dom.js";
import { actionButton } from "./form.js";
import { empty, failure } from "./parts.js";
import { table } from "./table.js";

const PAGE_SIZE = 48;

/**
 * One of the API's lists, a page at a time. `view` draws the items so far, after `adopt` has had
 * each once. `reload` starts again, with any changes to the query.
 */
export function paged(path, { query = {}, adopt = (item) => item, view, signal }) {
  const list = new Source({ items: null, next: null, error: null });
  let latest = 0;

  async function load(cursor) {
    const turn = ++latest; // A slow answer must not replace that of a later search.
    const page = await get(path, { ...query, limit: PAGE_SIZE, cursor });
    if (turn !== latest) return;
    const items = [...(cursor ? list.items : []), ...page.items.map(adopt)];
    list.change({ items, next: page.next, error: null });
  }
  function reload(changes) {
    query = { ...query, ...changes };
    list.next = null;
    return load().catch((error) => ignoreRefusal(error) ?? list.change({ error }));
  }

  const node = live(h("div.paged"), [list, anyMarket], signal, () => {
    if (list.error) return failure(list.error, () => reload());
    if (!list.items) return empty("Loading…");
    return [
      view(list.items, query),
      list.next && actionButton("Show more", () => load(list.next), { look: "more" }),
    ];
  });
  whenLive(() => list.error && reload(), signal);
  reload();
  return { node, reload };
}

export const pagedTable = ({ path, columns, keyOf, whenEmpty, ...options }) =>
  paged(path, { ...options, view: (rows) => table(columns, rows, { keyOf, whenEmpty }) });
