// A live room: its lobby, heats, poses and results, kept up to date across lost connections.

/** @import { Attempt, Heat, LiveEvents, LiveRoom, Player, Verdict } from "../rally.js" */
import { TICKS_PER_SECOND } from "../physics.js";
import { RallyError } from "./requests.js";
import { RoomSocket } from "./socket.js";

/**
 * @typedef {object} Host What a room needs of its client.
 * @property {() => Player | null} player
 * @property {EventTarget} events
 * @property {(token: string | undefined) => void} forget is told of a revoked token
 * @property {(board: string, ticket: string, issuedAtMs: () => number) => Attempt} attempt
 * @property {(ticket: string) => boolean} isSpent by a lap that is still in the outbox, as after a reload
 */

const POSE_EVERY_TICKS = TICKS_PER_SECOND / 10;
const DEGREES = 180 / Math.PI;

/** @param {number} value */
const toTenths = (value) => Math.round(value * 10) / 10;

/** @param {string} url @param {Host} host @returns {LiveRoom} */
export function openLiveRoom(url, host) {
  const events = new EventTarget();
  const closing = new AbortController();
  const socket = new RoomSocket(url, { token: () => host.player()?.token, message: receive, welcomed, lost });
  // The server forgets or never hears these when the connection is lost.
  let wantsReady = false;
  let retiredFrom = 0;

  let playerId = host.player()?.id;
  let lastPoseTick = -Infinity;

  /** @type {{-readonly [Key in keyof LiveRoom]: LiveRoom[Key]}} */
  const live = {
    status: "connecting",
    error: null,
    room: null,
    heat: null,
    results: null,
    nextHeatAtMs: null,
    cutOffAtMs: null,
    on(type, listener) {
      const listening = new AbortController();
      const { signal } = listening;
      events.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal });
      return () => listening.abort();
    },
    ready(ready = true) {
      followPlayer(); // One who has only just been stored must not lose it.
      wantsReady = ready;
      socket.send("ready", { ready });
    },
    start: () => socket.send("start"),
    retire() {
      retiredFrom = live.heat?.number ?? 0;
      socket.send("retire");
    },
    pose({ tick, x, y, heading, height }) {
      if (tick >= lastPoseTick && tick < lastPoseTick + POSE_EVERY_TICKS) return;
      lastPoseTick = tick;
      const degrees = toTenths((((heading * DEGREES) % 360) + 360) % 360);
      socket.send("pose", { tick, x: toTenths(x), y: toTenths(y), heading: degrees, height: height && toTenths(height) });
    },
    close() {
      closing.abort();
      socket.close();
      setStatus("closed");
    },
  };

  /** @template {keyof LiveEvents} Type @param {Type} type @param {LiveEvents[Type]} detail */
  function tell(type, detail) {
    events.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** @param {LiveRoom["status"]} status @param {RallyError | null} error */
  function setStatus(status, error = null) {
    Object.assign(live, { status, error });
    tell("status", status);
  }

  /** @param {LiveEvents["room"]} room */
  function hasSeatIn({ players }) {
    return players.some(({ id }) => id === playerId);
  }

  function welcomed() {
    if (wantsReady) live.ready();
    if (live.room?.racing && retiredFrom === live.heat?.number) live.retire();
    setStatus("online");
  }

  /** @param {RallyError} error @param {boolean} final */
  function lost(error, final) {
    if (error.code === "unauthenticated") host.forget(socket.token);
    if (error.code === "not_found") closing.abort(); // No other player would find it either.
    setStatus(final ? "closed" : "connecting", error);
  }

  /** @param {Record<string, any>} message */
  function receiveHeat({ number, board, racers, ticket, starts_at_ms, starts_in_ms }) {
    if (number === live.heat?.number) return; // It is sent again after each hello.
    const roughlyMs = performance.now() + starts_in_ms;
    const startsAtMs = () => socket.clock.toLocal(starts_at_ms) ?? roughlyMs;
    if (ticket) wantsReady = false;
    socket.measureClock();
    /** @type {Heat} */
    const heat = {
      number,
      board,
      racers,
      get startsAtMs() {
        return startsAtMs();
      },
      attempt: ticket && !host.isSpent(ticket) ? host.attempt(board, ticket, startsAtMs) : null,
    };
    live.heat = heat;
    tell("heat", heat);
  }

  /** @param {{type: string} & Record<string, any>} message */
  function receive({ type, ...fields }) {
    const after = (/** @type {number | null} */ ms) => (typeof ms === "number" ? performance.now() + ms : null);
    if (type === "room") {
      const [before, room] = [live.room, /** @type {LiveEvents["room"]} */ (fields)];
      Object.assign(live, { room, nextHeatAtMs: after(fields.next_heat_in_ms) });
      // The server may hear of a join over REST later than of the `ready` that followed it.
      if (wantsReady && before && !hasSeatIn(before) && hasSeatIn(room)) live.ready();
      tell("room", room);
      // Unlike the server's own message, this also tells a player whose connection was down at that moment.
      if (before && !before.next && room.next) tell("rematch", room.next);
    } else if (type === "heat") receiveHeat(fields);
    else if (type === "results") {
      Object.assign(live, { results: fields.heat, cutOffAtMs: after(fields.ends_in_ms) });
      tell("results", fields.heat);
    } else if (type === "poses") tell("poses", fields.poses.map(poseOf));
    else if (type === "lap") tell("lap", /** @type {Verdict} */ (fields.lap));
    else if (type === "error") tell("error", new RallyError(0, fields.code, fields.detail));
  }

  function reconnect() {
    socket.open();
    setStatus("connecting");
  }

  function followPlayer() {
    if (closing.signal.aborted || host.player()?.token === socket.token) return;
    // The last player's readiness and ticket are not the next one's.
    if (host.player()?.id !== playerId) [wantsReady, retiredFrom, live.heat] = [false, 0, null];
    playerId = host.player()?.id;
    reconnect();
  }

  const { signal } = closing;
  host.events.addEventListener("change", followPlayer, { signal });
  globalThis.addEventListener?.("online", () => live.status === "connecting" && reconnect(), { signal });
  socket.open();
  return live;
}

/** @param {number[]} row */
function poseOf([player, tick, x, y, degrees, height]) {
  return { player, tick, x, y, heading: degrees / DEGREES, height };
}
