// Making, joining and running a room.

import { element } from "../element.js";
import { recall, remember } from "../storage.js";
import { goTo, onClick, onSubmit, say } from "./feedback.js";
import { refresh } from "./live.js";
import { followRoom } from "./room-news.js";
import { asPlayer } from "./visitor.js";

const RECENT_KEY = "rally.rooms";
const MOST_RECENT = 8;

const code = document.getElementById("room")?.dataset.code;

/** @param {{code: string}} room */
const enter = (room) => goTo(`/rooms/${room.code}`);

/** @param {string} method @param {string} path @param {string} done */
async function change(method, path, done) {
  await asPlayer(method, `rooms/${code}/${path}`);
  await refresh();
  say(done);
}

onSubmit("#make-room", async ({ track, seed, hills, vehicle, laps }) => {
  const where = track ? { track } : { seed: seed ? Number(seed) : null, hills: Boolean(hills) };
  await enter(await asPlayer("POST", "rooms", { ...where, vehicle, laps: Number(laps) }));
});
onClick("[data-room=join]", () => change("POST", "players", "You are in."));
onClick("[data-room=leave]", () => change("DELETE", "players/me", "You have left. Any time you set stays."));
onClick("[data-room=remove]", async (button) => {
  const name = button.querySelector("bdi")?.textContent?.trim(); // The list is live, so rows move by themselves.
  if (!confirm(`Remove ${name} and their time? They cannot join again.`)) return;
  await change("DELETE", `players/${button.value}`, "Removed.");
});
onClick("[data-room=close]", async () => {
  if (confirm("Close the room? Its result will be final.")) await change("POST", "close", "Closed.");
});
onClick("[data-room=rematch]", async () => enter(await asPlayer("POST", `rooms/${code}/rematch`)));

if (code) followRoom(code);

const recent = recall(RECENT_KEY).split(" ").filter(Boolean);

if (code) remember(RECENT_KEY, [...new Set([code, ...recent])].slice(0, MOST_RECENT).join(" "));

const list = document.getElementById("recent-rooms");
if (list && recent.length) {
  list.hidden = false;
  for (const each of recent) {
    list.querySelector("p")?.append(element("a", { className: "button", href: `/rooms/${each}` }, each));
  }
}
