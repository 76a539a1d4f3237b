// The lobby on a room's cards: what happens next, and the buttons that make it happen.

/** @import { Lobby, LiveRoom } from "../../../client/rally.js" */
import { client } from "../../session.js";
import { part, write } from "../page.js";
import { showTable } from "./table.js";

const MOST_NAMED = 2;

/** The stored player's seat, if they have one. @param {LiveRoom} live */
export const mySeat = ({ room }) => room?.players.find(({ id }) => id === client.player?.id);

/** @param {number} atMs */
const secondsUntil = (atMs) => Math.max(0, Math.ceil((atMs - performance.now()) / 1000));

/** @param {Lobby} room */
function waitingText(room) {
  const online = room.players.filter((player) => player.online);
  if (online.length < 2) return room.public ? "Waiting for another player." : "A heat needs rivals: send them the link.";
  const awaited = online.filter(({ ready }) => !ready);
  const names = awaited.map(({ id, name }) => (id === client.player?.id ? "you" : `\u2068${name}\u2069`));
  const count = `${online.length - awaited.length} of ${online.length} ready.`;
  return names.length && names.length <= MOST_NAMED ? `${count} Waiting for ${names.join(" and ")}.` : count;
}

/** What is urgent enough to show during a race too. @param {LiveRoom} live */
function urgentText({ status, error, room, cutOffAtMs, nextHeatAtMs }) {
  if (status === "closed") return error?.message ?? "";
  if (status === "connecting") return error ? `Reconnecting\u2026${error.status ? ` ${error.message}` : ""}` : "Connecting\u2026";
  if (room?.racing) return cutOffAtMs === null ? "" : `The heat ends in ${secondsUntil(cutOffAtMs)} s.`;
  return nextHeatAtMs === null ? "" : `The next heat starts in ${secondsUntil(nextHeatAtMs)} s.`;
}

/** Call it each frame, as it counts seconds. @param {LiveRoom} live */
export function showNextStep(live) {
  const { room, heat } = live;
  const urgent = urgentText(live);
  write("heat-note", urgent);
  write("lobby-status", urgent || (!room ? "" : room.racing ? `Heat ${heat?.number ?? ""} is under way.` : waitingText(room)));
}

/** With company the main button is Ready, and without it is Race alone. @param {boolean} hasCompany */
function choosePrimary(hasCompany) {
  const [primary, other] = (hasCompany ? ["ready", "start"] : ["start", "ready"]).map((id) => part(id));
  if (primary.classList.contains("primary")) return;
  primary.classList.add("primary");
  other.classList.remove("primary");
  if (document.activeElement === other) primary.focus();
}

/** @param {LiveRoom} live */
export function showLobby(live) {
  const { room, results, status } = live;
  showNextStep(live);
  if (!room) return;
  const me = mySeat(live);
  const isMaker = status === "online" && !room.public && me?.id === room.maker;
  showTable(room, results, client.player?.id);
  part("ready").hidden = status === "closed";
  part("ready").ariaPressed = String(Boolean(me?.ready));
  part("start-heat").hidden = !isMaker || room.racing;
  part("watch").hidden = !room.racing;
  part("rematch").hidden = !isMaker || room.racing || !results || room.next !== null;
  part("next-room").hidden = !room.next;
  part("next-room").setAttribute("href", playUrl(room.next ?? ""));
  part("invite").hidden = room.public || room.racing;
  const hasCompany = room.public || room.players.some((player) => player.online && player !== me);
  choosePrimary(hasCompany && status !== "closed");
}

/** @param {string} code */
export const playUrl = (code) => `/play?board=room-${code}`;
