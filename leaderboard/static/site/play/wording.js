// How the game spells gaps, places, players and medals.

/** @import { Medal } from "../../client/rally.js" */
import { element } from "../element.js";

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string | undefined>} */
const ENDINGS = { one: "st", two: "nd", few: "rd" };

/** @param {number} ms */
export function gap(ms) {
  return `${ms < 0 ? "\u2212" : "+"}${(Math.abs(ms) / 1000).toFixed(3)}`;
}

/** @param {number} rank @param {number} total */
export function place(rank, total) {
  return `${rank.toLocaleString("en")}${ENDINGS[ORDINALS.select(rank)] ?? "th"} of ${total.toLocaleString("en")}`;
}

/** @param {{name: string, bot: boolean}} player */
export function playerLabel({ name, bot }) {
  return bot ? `${name} (bot)` : name;
}

/** @param {string} text */
export function tag(text) {
  return element("span", { className: `tag ${text}` }, text);
}

/** A long name is cut short, and a bot's tag never is. @param {{name: string, bot: boolean}} player */
export function playerMarks({ name, bot }) {
  return [element("bdi", {}, name), " ", ...(bot ? [tag("bot"), " "] : [])];
}

/** @param {Medal} medal */
export function medalName(medal) {
  return medal[0].toUpperCase() + medal.slice(1);
}

/** @param {Medal} medal */
export function medalMark(medal) {
  return element("span", { className: `medal ${medal}` });
}
