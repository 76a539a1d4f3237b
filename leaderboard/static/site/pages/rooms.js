// Making, joining and running a room.

import { element } from "../element.js";
import { onClick, onSubmit, say } from "./feedback.js";
import { refresh } from "./live.js";
import { asPlayer } from "./visitor.js";

const RECENT_KEY = "rally.rooms";
const MOST_RECENT = 8;

const code = document.getElementById("room")?.dataset.code;

/** @param {{code: string}} room */
function enter(room) {
  location.assign(`/rooms/${room.code}`);
}

/** @param {string} method @param {string} path @param {string} done */
async function change(method, path, done) {
  await asPlayer(method, `rooms/${code}/${path}`);
  await refresh();
  say(done);
}

onSubmit("#make-room", async ({ seed, hills }) => {
  enter(await asPlayer("POST", "rooms", { seed: seed ? Number(seed) : null, hills: Boolean(hills) }));
});
onClick("[data-room=join]", () => change("POST", "players", "You are in."));
onClick("[data-room=leave]", () => change("DELETE", "players/me", "You have left. Any time you set stays."));
onClick("[data-room=remove]", async (button) => {
  if (!confirm("Remove this player and their time? They cannot join again.")) return;
  await change("DELETE", `players/${button.value}`, "Removed.");
});
onClick("[data-room=close]", async () => {
  if (confirm("Close the room? Its result will be final.")) await change("POST", "close", "Closed.");
});
onClick("[data-room=rematch]", async () => enter(await asPlayer("POST", `rooms/${code}/rematch`)));

// Last, because a browser that refuses storage stops here.
const recent = localStorage.getItem(RECENT_KEY)?.split(" ") ?? [];

if (code) localStorage.setItem(RECENT_KEY, [...new Set([code, ...recent])].slice(0, MOST_RECENT).join(" "));

const list = document.getElementById("recent-rooms");
if (list && recent.length) {
  list.hidden = false;
  for (const each of recent) {
    list.querySelector("p")?.append(element("a", { className: "button", href: `/rooms/${each}` }, each));
  }
}
