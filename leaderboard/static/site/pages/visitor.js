// Who is looking at the page, and what that changes on it.
//
// data-player     gets the class "me" if that is the visitor's id
// data-if-me      shows only to the players with these ids
// data-unless-me  shows to everyone else

import { client, needPlayer, onVisitor, visitor } from "../session.js";

/**
 * Calls the API as the visitor, who is first asked for a name if they have none.
 * @param {string} method @param {string} path @param {object} [body]
 */
export async function asPlayer(method, path, body) {
  if (!visitor() && !(await needPlayer())) throw new Error("That needs a name.");
  return client.request(method, path, body);
}

export function markVisitor() {
  const me = visitor();
  /** @param {string | undefined} ids */
  const isMe = (ids) => String(ids).split(" ").includes(String(me?.id));
  /** @param {string} selector @returns {NodeListOf<HTMLElement>} */
  const all = (selector) => document.querySelectorAll(selector);
  for (const each of all("#account-name")) each.textContent = me?.name ?? "Account";
  for (const each of all("[data-player]")) each.classList.toggle("me", isMe(each.dataset.player));
  for (const each of all("[data-if-me]")) each.hidden = !isMe(each.dataset.ifMe);
  for (const each of all("[data-unless-me]")) each.hidden = isMe(each.dataset.unlessMe);
}

onVisitor(markVisitor);
