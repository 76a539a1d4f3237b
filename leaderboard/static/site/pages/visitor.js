// Who is looking at the page, and what that changes on it.
//
// data-player     gets the class "me" if that is the visitor's id
// data-if-me      shows only to the players with these ids
// data-unless-me  shows to everyone else

import { fieldsOf, inWords } from "./feedback.js";

const KEY = "rally.player";
/** @typedef {{id: number, name: string, token: string}} Player */

/** @returns {Player | null} */
export function visitor() {
  return JSON.parse(localStorage.getItem(KEY) ?? "null");
}

/** @param {Player | null} player */
export function become(player) {
  localStorage.setItem(KEY, JSON.stringify(player));
  markVisitor();
}

/** @param {string} method @param {string} path @param {object} [body] */
export async function call(method, path, body) {
  const me = visitor();
  const response = await fetch(`/api/v1/${path}`, {
    method,
    body: body && JSON.stringify(body),
    headers: { "Content-Type": "application/json", ...(me && { Authorization: `Bearer ${me.token}` }) },
  });
  const reply = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

/** Calls the API as the visitor, who is first asked for a name if they have none.
 * @param {string} method @param {string} path @param {object} [body] */
export async function asPlayer(method, path, body) {
  if (!visitor()) await askForName();
  return call(method, path, body);
}

function askForName() {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("naming"));
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  const problem = /** @type {HTMLElement} */ (dialog.querySelector(".problem"));
  form.onreset = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      become(await call("POST", "players", fieldsOf(form)));
      dialog.close();
    } catch (error) {
      problem.textContent = inWords(error);
    }
  };
  problem.textContent = "";
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.onclose = () => (visitor() ? resolve(null) : reject(new Error("That needs a name.")));
  });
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
