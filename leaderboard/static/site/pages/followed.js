// Beside a board: the visitor and those they follow. The list is private, so it takes their token.

import { clock } from "../clock.js";
import { element } from "../element.js";
import { client } from "../session.js";
import { say } from "./feedback.js";
import { playerRow } from "./rows.js";
import { markVisitor } from "./visitor.js";

/** @typedef {{player: import("./rows.js").PlayerRef, time_ms: number}} Standing */

const MOST_ROWS = 15;
const card = /** @type {HTMLElement} */ (document.getElementById("followed"));

/** @param {{standings: Standing[]}} ranking */
function show({ standings }) {
  card.hidden = standings.every(({ player }) => player.id === client.player?.id);
  const rows = standings.map((each) => playerRow(each.player, element("span", { className: "time" }, clock(each.time_ms))));
  card.querySelector("ol")?.replaceChildren(...rows);
  markVisitor();
}

if (client.player) {
  const path = `boards/${card.dataset.board}/ranking?following=true&limit=${MOST_ROWS}`;
  client.request("GET", path).then(show, (error) => say(error.message));
}
