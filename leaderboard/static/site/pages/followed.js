// Beside a board: the visitor and those they follow. The list is private, so it takes their token.

import { clock } from "../clock.js";
import { element } from "../element.js";
import { client } from "../session.js";
import { onRefresh } from "./live.js";
import { playerRow } from "./rows.js";
import { markVisitor } from "./visitor.js";

/** @typedef {{player: import("./rows.js").PlayerRef, time_ms: number}} Standing */

const ROWS_AT_ONCE = 200;
const card = /** @type {HTMLElement} */ (document.getElementById("followed"));
const [list, problem] = /** @type {HTMLElement[]} */ ([card.querySelector("ol"), card.querySelector(".problem")]);
let shown = "";
let newest = 0;

async function readAll() {
  const path = `boards/${card.dataset.board}/ranking?following=true&limit=${ROWS_AT_ONCE}`;
  /** @type {Standing[]} */
  const standings = [];
  let cursor = "";
  do {
    const page = await client.request("GET", cursor ? `${path}&cursor=${cursor}` : path);
    standings.push(...page.standings);
    cursor = page.next;
  } while (cursor);
  return standings;
}

/** @param {Standing[]} standings */
function show(standings) {
  problem.hidden = true;
  card.hidden = standings.every(({ player }) => player.id === client.player?.id);
  if (shown === JSON.stringify(standings)) return; // Focus and selection stay where they are.
  shown = JSON.stringify(standings);
  list.replaceChildren(...standings.map((each) => playerRow(each.player, element("span", { className: "time" }, clock(each.time_ms)))));
  markVisitor();
}

async function load() {
  const turn = ++newest;
  try {
    const standings = client.player ? await readAll() : [];
    if (turn === newest) show(standings);
  } catch {
    if (turn === newest) card.hidden = problem.hidden = false;
  }
}

onRefresh((changed) => {
  if (changed || !problem.hidden) load();
});
problem.querySelector("button")?.addEventListener("click", load);
load();
