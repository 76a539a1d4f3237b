// Finds out whether a new lap could still count, and says why not on the closed card.

/** @import { RallyError } from "../../client/rally.js" */
import { client } from "../session.js";
import { event, part, write } from "./page.js";

/** The server has worded this for the kind of board. A practice page has no such card. */
const CLOSED = part("closed-title")?.textContent ?? undefined;

/** By the code of the refusal. @type {Record<string, string | undefined>} */
const TITLES = {
  board_closed: CLOSED,
  room_closed: CLOSED,
  room_full: "This room is full",
  removed_from_room: "You were removed from this room",
};

/** @type {string | undefined} */
let title;

/** Remembers a refusal that every later lap would get too. @param {string} code */
export function noteRefusal(code) {
  if (event.ranked) title = TITLES[code] ?? title;
  if (title) write("closed-title", title);
}

export function isClosed() {
  if (Date.now() >= event.closesAtMs) noteRefusal("board_closed");
  return title !== undefined;
}

/** A room can close early or remove a player, so each attempt asks. With no answer the race goes on, and the outbox joins later. */
export async function checkRoom() {
  try {
    const room = await (client.player ? client.joinRoom(event.board) : client.room(event.board));
    if (!room.open) noteRefusal("room_closed");
  } catch (error) {
    noteRefusal(/** @type {RallyError} */ (error).code);
  }
}
