// Follows boards by one stream. While it has none that works, it asks for their state every few seconds.

/** @import { BoardEvent, RallyError } from "../rally.js" */
import { send, willPass } from "./requests.js";
import { StreamTurn } from "./stream-turn.js";

const CHECK_EVERY_MS = 5000;
const RECONNECT_WITHIN_MS = 2000;

/**
 * @param {string} api @param {() => string | undefined} token @param {readonly string[]} boards
 * @param {(event: BoardEvent) => void} onEvent @param {(error: RallyError) => void} [onRefusal]
 */
export function follow(api, token, [first, ...also], onEvent, onRefusal) {
  const url = `${api}boards/${encodeURIComponent(first)}/stream?also=${also.map(encodeURIComponent)}`;
  const page = globalThis.document;
  const following = new AbortController();
  /** The text of each board's last event. @type {Map<string, string>} */
  const told = new Map();
  /** @type {EventSource | undefined} */
  let source;
  /** @type {StreamTurn | undefined} */
  let turn;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  let isStreaming = false;
  let isAsking = false;

  /** @param {string} text */
  function tell(text) {
    const event = JSON.parse(text);
    if (following.signal.aborted || told.get(event.board) === text) return;
    told.set(event.board, text);
    onEvent(event);
  }

  function connect() {
    disconnect();
    if (!turn?.isMine || !globalThis.EventSource) return; // Node has no EventSource.
    source = new EventSource(url);
    source.onmessage = ({ data }) => {
      isStreaming = true;
      tell(data);
    };
    source.onerror = () => {
      // Chance spreads out the pages that all lost the server at one moment.
      if (isStreaming) checkIn(Math.random() * RECONNECT_WITHIN_MS);
      else ask();
      disconnect();
    };
  }

  function disconnect() {
    source?.close();
    source = undefined;
    isStreaming = false;
  }

  /** Unlike an EventSource, this learns why it is refused, and a member's token lifts the limit on guessing room codes. */
  async function ask() {
    if (isAsking) return;
    isAsking = true;
    /** @type {string} */
    let text = "";
    try {
      text = await send("GET", `${url}&once=true`, undefined, token());
    } catch (error) {
      if (!willPass(error) && !following.signal.aborted) {
        following.abort();
        onRefusal?.(/** @type {RallyError} */ (error));
      }
    }
    isAsking = false;
    if (isStreaming) return; // The stream may have told of something newer.
    for (const line of text.split("\n")) if (line.startsWith("data:")) tell(line.slice("data:".length).trim());
  }

  /** @param {number} ms */
  function checkIn(ms) {
    clearTimeout(timer);
    timer = setTimeout(check, ms);
  }

  function check() {
    checkIn(CHECK_EVERY_MS);
    turn?.renew();
    if (isStreaming) return;
    const isHeldUp = Boolean(source); // by a proxy that buffers it, say
    connect();
    if (isHeldUp || !source) ask();
  }

  function restart() {
    clearTimeout(timer);
    disconnect();
    turn?.end();
    turn = undefined;
    if (page?.hidden || following.signal.aborted) return;
    turn = new StreamTurn(api, disconnect);
    check();
  }

  following.signal.addEventListener("abort", restart);
  page?.addEventListener("visibilitychange", restart, { signal: following.signal });
  globalThis.addEventListener?.("online", restart, { signal: following.signal });
  restart();
  return () => following.abort();
}
