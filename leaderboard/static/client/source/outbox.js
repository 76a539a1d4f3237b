// The laps that the server has not yet taken.

/** @import { Slot } from "./slot.js" */

/**
 * @typedef {object} Unsent
 * @property {string} key
 * @property {number} player
 * @property {string} board
 * @property {{inputs: number[][], time_ms: number, rules_version: number, ticket?: string}} lap
 */

const MOST_LAPS = 20;

export class Outbox {
  /** @param {Slot<Unsent[]>} slot */
  constructor(slot) {
    this.slot = slot;
  }

  all() {
    return this.slot.read();
  }

  /** @param {Unsent} entry */
  has(entry) {
    return this.all().some(({ key }) => key === entry.key);
  }

  /** Adds or updates. When full it drops a lap that a faster one makes pointless, or else the oldest. @param {Unsent} entry */
  keep(entry) {
    const entries = [...this.all().filter(({ key }) => key !== entry.key), entry];
    if (entries.length > MOST_LAPS) {
      const beaten = entries.findIndex(({ player, board, lap }) =>
        entries.some((other) => other.player === player && other.board === board && other.lap.time_ms < lap.time_ms),
      );
      entries.splice(Math.max(beaten, 0), 1);
    }
    this.slot.write(entries);
  }

  /** @param {Unsent} entry */
  remove(entry) {
    this.slot.write(this.all().filter(({ key }) => key !== entry.key));
  }
}
