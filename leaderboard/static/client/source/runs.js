// Checks and records runs of `[ticks, ...controls]`, for any ruleset.

/** @import { Control } from "../rally.js" */
import { BRAKE, MAX_STEER, NITRO, THROTTLE } from "../physics.js";

/** Those of the built-in physics. @type {Control[]} */
export const TRUCK_CONTROLS = [
  { name: "steer", min: -MAX_STEER, max: MAX_STEER },
  { name: "buttons", min: 0, max: THROTTLE + BRAKE + NITRO },
];

/** Adding 0 turns -0 into 0. @param {number} value @param {Control} control */
export const wholeWithin = (value, { min, max }) => Math.max(min, Math.min(max, Math.round(value))) + 0;

/** @param {number} value @param {Control} range */
function checkWhole(value, { name, min, max }) {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new RangeError(`${name} must be a whole number from ${min} to ${max}, not ${value}.`);
}

/** @param {readonly number[]} values @param {readonly Control[]} controls */
export function checkControls(values, controls) {
  for (let index = 0; index < controls.length; index++) checkWhole(values[index], controls[index]);
  if (values.length === controls.length) return;
  throw new RangeError(`This track's controls are ${controls.map(({ name }) => name).join(", ")}, and no others.`);
}

/** @param {readonly (readonly number[])[]} runs @param {readonly Control[]} controls @param {number} maxTicks */
export function checkRuns(runs, controls, maxTicks) {
  let total = 0;
  for (const [ticks, ...values] of runs) {
    checkWhole(ticks, { name: "A run's ticks", min: 1, max: maxTicks });
    checkControls(values, controls);
    total += ticks;
  }
  checkWhole(total, { name: "A lap's ticks", min: 0, max: maxTicks });
}

/** @param {number[][]} runs @param {readonly number[]} values */
export function record(runs, values) {
  const last = runs.at(-1);
  if (last && values.every((value, index) => value === last[index + 1])) last[0] += 1;
  else runs.push([1, ...values]);
}
