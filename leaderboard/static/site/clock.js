import { TICKS_PER_SECOND } from "../client/rally.js";

export const TICK_MS = 1000 / TICKS_PER_SECOND;

/** A time as racers write it, such as 1:02.345. @param {number} ms A whole number. */
export function clock(ms) {
  return `${Math.floor(ms / 60000)}:${((ms % 60000) / 1000).toFixed(3).padStart(6, "0")}`;
}
