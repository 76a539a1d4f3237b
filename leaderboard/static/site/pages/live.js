// Keeps a page up to date by asking for it again with its ETag, while it can be seen.
//
// data-refresh-s  how often to ask
// data-live       an element, with an id, whose content follows the server's
// data-phase      when this changes (midnight, a verdict), the whole page loads again

import { client } from "../session.js";
import { setClockBy } from "./countdown.js";
import { markVisitor } from "./visitor.js";

const LONGEST_WAIT_S = 60;

const root = /** @type {HTMLElement | null} */ (document.querySelector("[data-phase]"));
const everyS = Number(root?.dataset.refreshS ?? 0);
/** Each live element as the server last gave it. */
const served = new Map([...document.querySelectorAll("[data-live]")].map((each) => [each.id, each.outerHTML]));
/** @type {((changed: boolean) => void)[]} */
const listeners = [];
let etag = "";
let failures = 0;
let timer = 0;
let newest = 0;

/** @param {Element} fresh */
function swap(fresh) {
  const old = document.getElementById(fresh.id);
  if (!old || served.get(fresh.id) === fresh.outerHTML) return;
  served.set(fresh.id, fresh.outerHTML);
  const focused = old.contains(document.activeElement) ? document.activeElement?.outerHTML : null;
  old.replaceWith(fresh);
  markVisitor();
  const twin = [...fresh.querySelectorAll("a, button")].find((each) => each.outerHTML === focused);
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
}

/** @param {number} turn */
async function ask(turn) {
  const url = new URL(location.href);
  if (client.player) url.searchParams.set("me", String(client.player.id));
  const response = await fetch(url, { cache: "no-store", headers: etag ? { "If-None-Match": etag } : {} });
  setClockBy(response);
  for (const listener of listeners) listener(response.status === 200);
  if (response.status === 304) return;
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== newest) return;
  if (page.querySelector("[data-phase]")?.getAttribute("data-phase") !== root?.dataset.phase) {
    location.reload();
    return;
  }
  etag = response.headers.get("ETag") ?? "";
  page.querySelectorAll("[data-live]").forEach(swap);
}

function schedule() {
  clearTimeout(timer);
  if (!everyS || document.hidden) return;
  timer = window.setTimeout(refresh, 1000 * Math.min(everyS * 2 ** failures, LONGEST_WAIT_S));
}

export async function refresh() {
  try {
    await ask(++newest);
    failures = 0;
  } catch {
    failures += 1; // The page stays as it is, and the next try waits longer.
  }
  schedule();
}

/** Tells `listener` of each reply, for what the page cannot hold. @param {(changed: boolean) => void} listener */
export function onRefresh(listener) {
  listeners.push(listener);
}

export function keepFresh() {
  if (everyS) document.addEventListener("visibilitychange", wake);
  // The page came without the visitor's own place, which only this browser can ask for.
  if (client.player && served.size) refresh();
  else schedule();
}

function wake() {
  if (document.hidden) schedule();
  else refresh();
}
