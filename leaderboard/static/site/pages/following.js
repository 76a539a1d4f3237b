// The Follow button on a player's page.

import { client, onVisitor } from "../session.js";
import { onClick, say } from "./feedback.js";
import { asPlayer } from "./visitor.js";

const button = /** @type {HTMLButtonElement} */ (document.getElementById("follow"));
let following = false;
let newest = 0;

/** @param {boolean} now */
function show(now) {
  following = now;
  button.textContent = following ? "Unfollow" : "Follow";
  button.classList.toggle("primary", !following);
}

onClick("#follow", async () => {
  const wanted = !following;
  await asPlayer(wanted ? "PUT" : "DELETE", `players/me/follows/${button.value}`);
  newest++; // A list that is on its way may be older than this.
  show(wanted);
});

onVisitor(async ({ player }) => {
  const turn = ++newest;
  try {
    /** @type {{players: {id: number}[]}} */
    const { players } = player ? await client.request("GET", "players/me/follows") : { players: [] };
    if (turn === newest) show(players.some(({ id }) => `${id}` === button.value));
  } catch (error) {
    say(/** @type {Error} */ (error).message);
  }
});
