// The typed calls for events, boards and rooms.

/** @import { Calls, Client } from "../rally.js" */

/** A room's code may be given as its board's id. @param {string} code */
export const roomPath = (code) => `rooms/${encodeURIComponent(code.trim().replace(/^room-/i, ""))}`;

/** @param {Client["request"]} request @returns {Calls} */
export function callsBy(request) {
  return {
    async listEvents() {
      let { events, next } = await request("GET", "events");
      while (next) {
        const page = await request("GET", `events?cursor=${encodeURIComponent(next)}`);
        [events, next] = [[...events, ...page.events], page.next];
      }
      return events;
    },
    event: (slug) => request("GET", `events/${encodeURIComponent(slug)}`),
    board: (id) => request("GET", `boards/${encodeURIComponent(id)}`),
    room: (code) => request("GET", roomPath(code)),
    makeRoom: (options = {}) => request("POST", "rooms", options),
    joinRoom: (code) => request("POST", `${roomPath(code)}/players`),
    quickRace: () => request("POST", "quick-race"),
    rematch: (code) => request("POST", `${roomPath(code)}/rematch`),
    heats: (code, before) => request("GET", `${roomPath(code)}/heats${before ? `?before=${before}` : ""}`),
  };
}
