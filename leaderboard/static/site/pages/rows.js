// A player as a row of a list.

import { element } from "../element.js";

/** @typedef {{id: number, name: string, bot: boolean}} PlayerRef */

/** @param {PlayerRef} player @param {HTMLElement} beside */
export function playerRow({ id, name, bot }, beside) {
  const link = element("a", { className: "name", href: `/players/${id}` }, element("bdi", {}, name));
  const mark = bot ? element("span", { className: "tag" }, "bot") : "";
  const row = element("li", {}, element("span", {}, link, " ", mark), beside);
  row.dataset.player = `${id}`;
  return row;
}
