// Moderators' decisions, as their player reads them. The styles are in site.css.

import { clock } from "./clock.js";
import { element } from "./element.js";

/**
 * @typedef {object} Notice
 * @property {"banned" | "disqualified" | "renamed"} kind
 * @property {string} reason
 * @property {string} decided_at
 * @property {string | null} contact
 * @property {string | null} until
 * @property {string | null} lap
 * @property {string | null} board
 * @property {number | null} time_ms
 */

/** @param {string} instant */
export const when = (instant) => new Date(instant).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @param {string} board An id such as 2026-09-07-race1, event-winter-cup-2026-09-07-race1 or room-CF7HK3. */
export const boardTitle = (board) =>
  board
    .replace(/^(event-.*)-(\d{4}-\d\d-\d\d-race\d+)$/, "$1, $2")
    .replace(/^(?:event-)?(.*)-race(\d+)$/, "race $2 of $1")
    .replace(/^room-/, "room ");

/** @param {Notice} notice */
function decision({ kind, until, lap, board, time_ms }) {
  if (kind === "banned") return [`You are banned${until ? ` until ${when(until)}` : ""}`];
  if (kind === "renamed") return ["Your name was changed"];
  const link = element("a", { href: `/laps/${lap}` }, `Your ${clock(Number(time_ms))} in ${boardTitle(String(board))}`);
  return [link, " was disqualified"];
}

/** @param {Notice} notice */
function noticeRow(notice) {
  return element("li", {}, element("b", {}, ...decision(notice), ". "), element("bdi", {}, notice.reason));
}

/**
 * A few lines, however many notices there are: several disqualifications fold into one. Hidden if there is none.
 * @param {Notice[]} notices
 */
export function noticeList(notices) {
  const laps = notices.filter(({ lap }) => lap);
  const folded = laps.length > 1 ? laps : [];
  const shown = notices.filter((notice) => !folded.includes(notice));
  const summary = element("summary", {}, `${folded.length} laps were disqualified`);
  const contact = notices[0]?.contact;
  return element(
    "div",
    { className: "notices", hidden: !notices.length },
    shown.length ? element("ul", {}, ...shown.map(noticeRow)) : "",
    folded.length ? element("details", {}, summary, element("ul", {}, ...folded.map(noticeRow))) : "",
    contact ? element("p", { className: "muted" }, `To appeal: ${contact}`) : "",
  );
}
