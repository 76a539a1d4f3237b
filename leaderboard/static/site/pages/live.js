// Keeps a page up to date by asking for it again with its ETag, while it can be seen.
//
// data-boards     the boards whose changes are a reason to ask, with spaces between
// data-refresh-s  how often to ask, for what no board's stream tells of
// data-live       an element, with an id, whose content follows the server's
// data-phase      when this changes (midnight, a verdict), the whole page loads again

import { client } from "../session.js";
import { setClockBy } from "./countdown.js";
import { isLeaving } from "./feedback.js";
import { markVisitor } from "./visitor.js";

const LONGEST_WAIT_MS = 60_000;
const GAP_MS = 1000;
// A large board changes all the time and has many readers, each of whom costs the server a page.
const LARGE_BOARD = 500;
const LARGE_BOARD_GAP_MS = 5000;

const root = /** @type {HTMLElement | null} */ (document.querySelector("[data-phase]"));
const everyMs = 1000 * Number(root?.dataset.refreshS ?? Infinity);
const boards = root?.dataset.boards?.match(/\S+/g);
/** The lap that led each board in its last event. @type {Map<string, string | undefined>} */
const leaders = new Map();
/** Each live element as the server last gave it. */
const served = new Map([...document.querySelectorAll("[data-live]")].map((each) => [each.id, each.outerHTML]));
/** @type {((changed: boolean) => void)[]} */
const listeners = [];
let etag = "";
let failures = 0;
let timer = 0;
let newest = 0;
let shown = 0;
let askedAt = -Infinity;
let dueAt = Infinity;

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
  if (turn < shown || isLeaving) return;
  shown = turn;
  if (page.querySelector("[data-phase]")?.getAttribute("data-phase") !== root?.dataset.phase) {
    location.reload();
    return;
  }
  etag = response.headers.get("ETag") ?? "";
  page.querySelectorAll("[data-live]").forEach(swap);
}

/** Asks in `ms`, unless it is due to ask sooner. @param {number} ms */
function schedule(ms) {
  if (document.hidden || performance.now() + ms >= dueAt) return;
  dueAt = performance.now() + ms;
  clearTimeout(timer);
  timer = window.setTimeout(refresh, ms);
}

function unschedule() {
  clearTimeout(timer);
  dueAt = Infinity;
}

export async function refresh() {
  unschedule();
  askedAt = performance.now();
  try {
    await ask(++newest);
    failures = 0;
    schedule(everyMs);
  } catch {
    // The page stays as it is, and the next try waits longer.
    schedule(Math.min(GAP_MS * 2 ** ++failures, LONGEST_WAIT_MS));
  }
}

/** @param {import("../../client/rally.js").BoardEvent} event */
function onChange({ board, total, standings: [leader] }) {
  const gapMs = total < LARGE_BOARD || leaders.get(board) !== leader?.lap ? GAP_MS : LARGE_BOARD_GAP_MS;
  leaders.set(board, leader?.lap);
  // All readers hear at one moment, so chance spreads out those of a large board.
  const spreadMs = Math.random() * Math.min(total / LARGE_BOARD, 1) * GAP_MS;
  refreshSoon(gapMs, spreadMs);
}

/** Asks once `gapMs` has passed since it last did. */
export function refreshSoon(gapMs = GAP_MS, spreadMs = 0) {
  if (!failures) schedule(Math.max(0, askedAt + gapMs - performance.now()) + spreadMs);
}

/** Tells `listener` of each reply, for what the page cannot hold. @param {(changed: boolean) => void} listener */
export function onRefresh(listener) {
  listeners.push(listener);
}

export function keepFresh() {
  if (boards) client.follow(boards, onChange);
  if (boards || everyMs < Infinity) document.addEventListener("visibilitychange", wake);
  // The page came without the visitor's own place, which only this browser can ask for.
  if (client.player && served.size) refresh();
  else schedule(everyMs);
}

function wake() {
  if (document.hidden) unschedule();
  else refresh();
}
