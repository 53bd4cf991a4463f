// The talk under a market or an event.

import { key } from "../data/key.js";
import { postOnce } from "../data/once.js";
import { me } from "../data/session.js";
import { signInAddress } from "../pages/sign-in.js";
import { h } from "../ui/dom.js";
import { field, invalid } from "../ui/fields.js";
import { actionButton, form } from "../ui/form.js";
import { linked } from "../ui/parts.js";
import { kept } from "../ui/place.js";
import { moment } from "../words.js";
import { askToRemove, person, postList } from "./posts.js";

/** `questionPath` is "/v1/markets/rain" or "/v1/events/vote". */
export function commentsCard(questionPath, signal) {
  const path = `${questionPath}/comments`;
  const list = postList(path, commentItem, "No comments yet.", { signal });
  return h(
    "section.card.stack",
    { "aria-label": "Comments" },
    h("h2", "Comments"),
    composer(path, list),
    list.node,
  );
}

function commentItem(comment, list) {
  const { commentId, userId, text, createdAt } = comment;
  const remove = () => askToRemove("comment", text, `/v1/comments/${commentId}`, list);
  return h(
    "li",
    { "data-key": commentId },
    h(
      "div.heading",
      h("p", person(comment), " ", h("span.hint", `· ${moment(createdAt)}`)),
      (me.operator || userId === me.userId) && actionButton("Remove", remove, { look: "link" }),
    ),
    h("p.prose", linked(text)),
  );
}

function composer(path, list) {
  if (!key) return h("p.muted", h("a", { href: signInAddress() }, "Sign in"), " to comment.");
  if (me.suspended) return h("p.muted", "You cannot comment while your account is suspended.");
  const draft = kept(`draft ${path}`, { text: "" });
  const input = field("Your comment", "text", {
    tag: "textarea",
    rows: 2,
    required: true,
    maxlength: 2000,
    value: draft.text,
    oninput: ({ target }) => (draft.text = target.value),
  });
  return form(input, h("button.button", "Post comment"), async ({ text }, { elements }) => {
    if (!text.trim()) throw invalid("text", "is empty");
    await postOnce(path, "clientId", { text: text.trim() });
    // They may have gone on typing while it was being sent.
    if (elements.text.value === text) elements.text.value = draft.text = "";
    await list.reload();
  });
}
