// The Follow button on a player's page.

import { client } from "../session.js";
import { onClick, say } from "./feedback.js";
import { asPlayer } from "./visitor.js";

const button = /** @type {HTMLButtonElement} */ (document.getElementById("follow"));
let following = false;

/** @param {boolean} now */
function show(now) {
  following = now;
  button.textContent = following ? "Unfollow" : "Follow";
  button.classList.toggle("primary", !following);
}

onClick("#follow", async () => {
  await asPlayer(following ? "DELETE" : "PUT", `players/me/follows/${button.value}`);
  show(!following);
});

if (client.player) {
  client.request("GET", "players/me/follows").then(
    (/** @type {{players: {id: number}[]}} */ { players }) => show(players.some(({ id }) => `${id}` === button.value)),
    (error) => say(error.message),
  );
}
