// The page's elements, and what the server wrote on it about the race.

/** @template {HTMLElement} [T=HTMLElement] @param {string} id @returns {T} */
export function part(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/** Writes only a change, since most frames bring none. @param {string} id @param {string} text */
export function write(id, text, className = "") {
  const target = part(id);
  if (target.textContent !== text) target.textContent = text;
  if (target.className !== className) target.className = className;
}

export const game = part("game");
const { track = "", board = "", closesInMs, takesLaps, needsTicket, rival, rivalName = "" } = game.dataset;

export const event = {
  track,
  /** Where ghosts and medals come from. A solo circuit has no board. */
  board,
  room: board.startsWith("room-") ? board.slice("room-".length) : null,
  title: String(game.querySelector("h1")?.textContent),
  ranked: closesInMs !== undefined,
  /** Also during the grace after the close, when new attempts are only practice. */
  takesLaps: takesLaps !== undefined,
  needsTicket: needsTicket !== undefined,
  /** The lap that the visitor came to beat. */
  rival: rival ? { lap: rival, name: rivalName } : null,
  /** By this device's clock, however wrong that is. */
  closesAtMs: Date.now() + Number(closesInMs ?? Infinity),
};

/** Shows one card, or none. @param {"intro" | "result" | "closed" | null} id */
export function showCard(id) {
  for (const card of /** @type {NodeListOf<HTMLElement>} */ (game.querySelectorAll(".panel"))) {
    card.hidden = card.id !== id;
  }
}
