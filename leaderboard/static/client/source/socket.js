// A room's WebSocket. It says hello, pings, notices a dead connection, and connects again until it is refused for good.

import { backOffMs, RallyError, unreachable } from "./requests.js";
import { ServerClock } from "./server-clock.js";

/**
 * @typedef {object} Listener
 * @property {() => string | undefined} token
 * @property {(message: {type: string} & Record<string, any>) => void} message
 * @property {() => void} welcomed the server has sent all that it sends after a hello
 * @property {(error: RallyError, final: boolean) => void} lost
 */

const PING_EVERY_MS = 4000;
const MOST_UNANSWERED_PINGS = 2;
const PINGS_IN_A_BURST = 5;
const LONGEST_WAIT_MS = 4000;
const WAIT_WHEN_LIMITED_MS = 15_000;
const FINAL_STATUSES = [400, 401, 403, 404, 413];
const LIMITED_STATUSES = [409, 429];

export class RoomSocket {
  clock = new ServerClock();
  /** @type {WebSocket | null} */
  socket = null;
  /** @type {"connecting" | "greeted" | "welcomed"} */
  stage = "connecting";
  /** The token of the latest hello. @type {string | undefined} */
  token;
  failures = 0;
  unansweredPings = 0;
  burstPings = 0;
  /** For the next ping, or the next try. @type {ReturnType<typeof setTimeout> | undefined} */
  timer;

  /** @param {string} url @param {Listener} listener */
  constructor(url, listener) {
    this.url = url;
    this.listener = listener;
  }

  open() {
    this.close();
    const socket = new WebSocket(this.url);
    let detail = "The server closed the connection.";
    this.socket = socket;
    this.token = this.listener.token();
    socket.onopen = () => this.send("hello", { token: this.token, heartbeat: true });
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "error") detail = message.detail;
      this.receive(message);
    };
    socket.onclose = ({ code, reason }) =>
      this.lose(code >= 4000 ? new RallyError(code - 4000, reason, detail) : unreachable());
    this.timer = setTimeout(() => this.checkPulse(), PING_EVERY_MS);
  }

  close() {
    clearTimeout(this.timer);
    if (this.socket) Object.assign(this.socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.socket = null;
    this.stage = "connecting";
    this.unansweredPings = 0;
  }

  /** Drops the message if there is no connection. @param {string} type @param {object} [fields] */
  send(type, fields) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify({ type, ...fields }));
  }

  /** Sends a few pings, each when the last is answered. */
  measureClock() {
    this.burstPings = PINGS_IN_A_BURST - 1;
    this.send("ping", { t: performance.now() });
  }

  /** @param {Parameters<Listener["message"]>[0]} message */
  receive(message) {
    this.unansweredPings = 0;
    if (message.type === "room" && this.stage === "connecting") {
      this.stage = "greeted";
      this.measureClock();
    }
    if (message.type === "ping") this.send("pong", { t: message.t });
    else if (message.type === "pong") this.receivePong({ t: message.t, now_ms: message.now_ms });
    else this.listener.message(message);
  }

  /** @param {{t: number, now_ms: number}} pong */
  receivePong(pong) {
    this.clock.note(pong, performance.now());
    if (this.burstPings-- > 0) this.send("ping", { t: performance.now() });
    if (this.stage === "welcomed") return;
    this.stage = "welcomed";
    this.failures = 0;
    this.listener.welcomed();
  }

  /** A connection that a phone has lost may not close for minutes. */
  checkPulse() {
    if (this.unansweredPings++ >= MOST_UNANSWERED_PINGS) return this.lose(unreachable());
    this.send("ping", { t: performance.now() });
    this.timer = setTimeout(() => this.checkPulse(), PING_EVERY_MS);
  }

  /** @param {RallyError} error */
  lose(error) {
    this.close();
    const final = FINAL_STATUSES.includes(error.status);
    const extraMs = LIMITED_STATUSES.includes(error.status) ? WAIT_WHEN_LIMITED_MS : 0;
    if (!final) this.timer = setTimeout(() => this.open(), extraMs + backOffMs(++this.failures, LONGEST_WAIT_MS));
    this.listener.lost(error, final);
  }
}
