// What comments and proposals share: a list, an author, and removal.

import { ignoreNotFound, request } from "../data/api.js";
import { ask, dangerButton } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { paged } from "../ui/paged.js";
import { empty } from "../ui/parts.js";

const ASK_EVERY_MS = 5000;

/** `item` gets a post and the list, and draws an `li`. No stream tells of posts, so this asks often. */
export function postList(path, item, whenEmpty, options) {
  const draw = (post) => item(post, list);
  const view = (posts) => (posts.length ? h("ul.posts", posts.map(draw)) : empty(whenEmpty));
  const list = paged(path, { view, everyMs: ASK_EVERY_MS, lostMs: ASK_EVERY_MS, ...options });
  return list;
}

/** Anyone may take any name, so the id that cannot be taken is shown beside it. */
export function person({ userId, name }) {
  if (userId === "(operator)") return h("b", "The operator");
  return [h("b", name || userId), name && name !== userId && [" ", h("span.hint", userId)]];
}

/** Deletes `path`. What is gone already counts as deleted, since an earlier reply may be lost. */
export const remove = (path) => request("DELETE", path).catch(ignoreNotFound);

export const askToRemove = (noun, text, path, list) =>
  ask(`Remove this ${noun}?`, h("p.prose.muted", text), dangerButton("Remove"), async () => {
    await remove(path);
    await list.reload();
  });
