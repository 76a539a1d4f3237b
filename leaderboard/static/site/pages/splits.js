// A lap's splits get a column for the rival whom the viewer shows.

import { clock } from "../clock.js";
import { element } from "../element.js";

const table = /** @type {HTMLElement} */ (document.getElementById("splits"));

/** @param {number} ownMs @param {number} rivalMs */
function gap(ownMs, rivalMs) {
  if (ownMs === rivalMs) return "level";
  return `${(Math.abs(ownMs - rivalMs) / 1000).toFixed(3)} ${rivalMs < ownMs ? "faster" : "slower"}`;
}

document.addEventListener("rivalchange", (event) => {
  /** @type {{label: string, splitsMs: number[] | undefined}} */
  const { label, splitsMs } = /** @type {CustomEvent} */ (event).detail;
  /** @param {string} selector @returns {NodeListOf<HTMLElement>} */
  const all = (selector) => table.querySelectorAll(selector);
  // In a studio's game, two laps need not have the same splits.
  const isComparable = splitsMs?.length === all("td.rival").length;
  for (const each of all(".rival")) each.hidden = !isComparable;
  if (!isComparable) return;
  table.querySelector("caption")?.replaceChildren("Against ", element("bdi", {}, label));
  all("td.rival").forEach((cell, i) => {
    cell.replaceChildren(clock(splitsMs[i]), element("small", {}, gap(Number(cell.dataset.ownMs), splitsMs[i])));
  });
});
