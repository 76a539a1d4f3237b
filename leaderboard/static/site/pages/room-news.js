// Keeps a room's page up to date. It listens as a visitor, so that no heat waits for whoever only reads the page.

/** @import { LiveRoom } from "../../client/rally.js" */
import { client } from "../session.js";
import { refreshSoon } from "./live.js";

/** @param {string} code */
export function followRoom(code) {
  /** @type {LiveRoom | undefined} */
  let live;
  function listenIfSeen() {
    live?.close();
    if (document.hidden) return;
    live = client.live(code, { watch: true });
    // Each failed try to connect changes the status, so the page stays fresh where sockets are blocked.
    for (const type of /** @type {const} */ (["status", "room", "results"])) live.on(type, () => refreshSoon());
  }
  document.addEventListener("visibilitychange", listenIfSeen);
  listenIfSeen();
}
