// A moderator's decision, as its player reads it.

import { element } from "./element.js";

/**
 * @typedef {object} Notice
 * @property {"banned" | "disqualified" | "renamed"} kind
 * @property {string} reason
 * @property {string | null} contact
 * @property {string | null} until
 * @property {string | null} lap
 * @property {string | null} board
 */

const DECISIONS = {
  banned: "You are banned",
  disqualified: "A lap was disqualified",
  renamed: "Your name was changed",
};

/** @param {string} instant */
export const when = (instant) => new Date(instant).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @param {Notice} notice */
export function noticeRow({ kind, reason, contact, until, lap }) {
  const text = element("span", {}, element("b", {}, `${DECISIONS[kind]}${until ? ` until ${when(until)}` : ""}. `));
  text.append(
    element("bdi", {}, reason),
    contact ? element("div", { className: "muted" }, `To appeal: ${contact}`) : "",
  );
  return element("li", {}, text, " ", lap ? element("a", { href: `/laps/${lap}` }, "See the lap") : "");
}
