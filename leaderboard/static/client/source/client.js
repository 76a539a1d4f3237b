// The API client: the stored player, tickets, and the way of a lap from the finish to its verdict.

/** @import { Attempt, Client, Options, Player, Verdict } from "../rally.js" */
/** @import { Unsent } from "./outbox.js" */
import { RULES_VERSION } from "../physics.js";
import { Outbox } from "./outbox.js";
import { persist, RallyError, send, sleep } from "./requests.js";
import { Slot } from "./slot.js";

const TICKET_TRIES = 4;
const FIRST_POLL_MS = 30;
const LONGEST_POLL_MS = 2000;

/** @param {string | URL} url @param {Options} [options] @returns {Client} */
export function connect(url, { storage, onRetry } = {}) {
  const server = new URL(String(url).trim(), globalThis.location?.href).href.replace(/(\/api\/v1)?\/*$/, "");
  const api = `${server}/api/v1/`;
  const stored = new Slot(storage, `rally.player ${server}`, /** @type {Player | null} */ (null));
  const outbox = new Outbox(new Slot(storage, `rally.unsent ${server}`, /** @type {Unsent[]} */ ([])));

  /** @param {string | undefined} token @param {string} method @param {string} path @param {unknown} [body] @param {number} [player] */
  async function sendAs(token, method, path, body, player) {
    try {
      return await send(method, api + path.replace(/^\//, ""), body, token, player);
    } catch (error) {
      // A revoked token would fail every later request, reads too.
      const isRevoked = error instanceof RallyError && error.code === "unauthenticated"; // A proxy's 401 has no code.
      if (isRevoked && stored.read()?.token === token) stored.write(null);
      throw error;
    }
  }

  /** @param {Unsent} entry @param {string} token @returns {Promise<Verdict>} */
  async function deliver(entry, token) {
    const path = `boards/${encodeURIComponent(entry.board)}/laps`;
    // A lap that has left the outbox gets one more try, since another tab may have sent it.
    const post = () =>
      sendAs(token, "POST", path, entry.lap).catch((error) => {
        if (outbox.has(entry)) throw error;
        throw new RallyError(409, "dropped", `This lap is no longer kept, and its last try failed. ${error.message}`);
      });
    const { id } = await persist(post, onRetry).finally(() => outbox.remove(entry));

    for (let waitMs = FIRST_POLL_MS; ; waitMs = Math.min(waitMs * 1.5, LONGEST_POLL_MS)) {
      await sleep(waitMs);
      const report = await persist(() => sendAs(token, "GET", `laps/${id}`), onRetry);
      if (report.status !== "pending") return report;
    }
  }

  /** @param {string} board @param {string | null} [earlier] @returns {Attempt} */
  function attempt(board, earlier) {
    const ask = () => send("POST", `${api}boards/${encodeURIComponent(board)}/tickets`);
    let ticketAtMs = -Infinity;
    let held = earlier ?? undefined;
    const fetchTicket = () =>
      persist(ask, undefined, TICKET_TRIES).then(
        (reply) => {
          ticketAtMs = performance.now();
          held = reply.ticket;
          return held ?? null;
        },
        () => null,
      );
    const ticket = earlier === undefined ? fetchTicket() : Promise.resolve(earlier);

    /** @type {Attempt["submit"]} */
    async function submit({ inputs, time_ms }) {
      const player = stored.read();
      if (!player) throw new RallyError(0, "unauthenticated", "Sign up before you submit a lap.");
      if (!time_ms) throw new RallyError(0, "never_finished", "This lap is not finished.");
      const lap = { inputs, time_ms, rules_version: RULES_VERSION, ticket: held };
      const entry = { key: `${Date.now()} ${Math.random()}`, player: player.id, board, lap };
      outbox.keep(entry);
      if (!held && (await ticket)) {
        lap.ticket = held;
        outbox.keep(entry);
      }
      // The ticket was issued before it came here, so after this wait the lap cannot be too early.
      await sleep(Math.max(0, ticketAtMs + time_ms - performance.now()));
      return deliver(entry, player.token);
    }
    return { ticket, submit };
  }

  const returning = stored.read();
  const left = outbox.all().filter((entry) => entry.player === returning?.id);

  return {
    get player() {
      return stored.read();
    },
    set player(player) {
      stored.write(player && { id: player.id, name: player.name, token: player.token });
    },
    get unsent() {
      return outbox.all().length;
    },
    resumed: Promise.allSettled(left.map((entry) => deliver(entry, String(returning?.token)))),
    async signUp(name, country) {
      const player = await send("POST", `${api}players`, { name, country });
      stored.write(player);
      return player;
    },
    track: (id) => send("GET", `${api}tracks/${encodeURIComponent(id)}`),
    attempt,
    request: (method, path, body, { player } = {}) => sendAs(stored.read()?.token, method, path, body, player),
  };
}
