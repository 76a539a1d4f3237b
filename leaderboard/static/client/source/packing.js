// A lap's inputs as the server stores them: a version byte, each run's ticks in 16 bits, then each run's controls.

import { MAX_STEER, TUNED_TICKS } from "../physics.js";

const FORMAT_VERSION = 1;
const BUTTON_STATES = 8;

/** @param {number} value @param {number} least @param {number} most */
const isWithin = (value, least, most) => Number.isInteger(value) && value >= least && value <= most;

/** @param {number[]} run */
function fits(run) {
  if (!Array.isArray(run) || run.length !== 3) return false;
  const [ticks, steer, buttons] = run;
  return isWithin(ticks, 1, TUNED_TICKS) && isWithin(steer, -MAX_STEER, MAX_STEER) && isWithin(buttons, 0, BUTTON_STATES - 1);
}

/** The packing in base64. Runs that do not fit it stay as they are, for the server to explain. @param {number[][]} runs */
export function packInputs(runs) {
  if (!Array.isArray(runs) || !runs.every(fits)) return runs;
  const lengths = runs.map(([ticks]) => String.fromCharCode(ticks & 255, ticks >> 8));
  const controls = runs.map(([, steer, buttons]) => String.fromCharCode((steer + MAX_STEER) * BUTTON_STATES + buttons));
  return btoa([String.fromCharCode(FORMAT_VERSION), ...lengths, ...controls].join(""));
}
