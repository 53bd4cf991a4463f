// The page that an invitation's link opens.

import { request } from "../data/api.js";
import { key } from "../data/key.js";
import { me } from "../data/session.js";
import { registering } from "../people/register.js";
import { h } from "../ui/dom.js";
import { field, newPasswordField, newUserIdField, userIdField } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { door, signInAddress } from "./sign-in.js";

export async function joinPage({ id: invitation }) {
  let invited;
  try {
    invited = await request("POST", "/v1/invitations/look-up", { invitation }, null);
  } catch (error) {
    if (error.code !== "FORBIDDEN") throw error;
    return door(
      "This link does not work",
      h("p.note.bad", { role: "alert" }, error.message),
      key
        ? h("a.button", { href: "#/" }, "See the markets")
        : h("a.button", { href: signInAddress() }, "Sign in"),
    );
  }
  const fields = [
    invited.userId
      ? userIdField({ value: invited.userId, readonly: true, autocomplete: "username" })
      : newUserIdField(),
    field("Name", "name", {
      value: invited.uses === 1 ? invited.name : "",
      maxlength: 100,
      autocomplete: "name",
      hint: "What others see.",
    }),
    newPasswordField("Password"),
  ];
  return door(
    "Accept your invitation",
    key &&
      h(
        "p.note.warn",
        `This browser is signed in as ${me.userId ?? "the operator"} until you join.`,
      ),
    form(fields, "Join", registering("#/", invitation)),
    !key && h("p.muted", "Joined already? ", h("a", { href: signInAddress() }, "Sign in")),
  );
}
