// Runs the generated physics, records its inputs, and shows its integers in units fit for drawing.

/** @import { Course, Replay, Run, State } from "../rally.js" */
import * as physics from "../physics.js";
import { FIELD, MAX_STEER, MAX_TICKS, ONE, RULES_VERSION, TICKS_PER_SECOND } from "../physics.js";

const ALL_BUTTONS = physics.THROTTLE + physics.BRAKE + physics.NITRO;
const FULL_LOCK = 8 * MAX_STEER;

/** @param {Course} track */
function onTheGrid(track) {
  if (!Array.isArray(track?.course)) throw new TypeError("A track is the JSON of GET /api/v1/tracks/{id}.");
  if ((track.rules_version ?? RULES_VERSION) !== RULES_VERSION) {
    throw new RangeError(`This track runs rules version ${track.rules_version}, and this module ${RULES_VERSION}.`);
  }
  return physics.newState(track.course);
}

/** @param {string} name @param {number} value @param {number} least @param {number} most */
function checkWhole(name, value, least, most) {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new RangeError(`${name} must be a whole number from ${least} to ${most}, not ${value}.`);
}

/** @param {Float64Array} raw */
function truckOf(raw) {
  const [vx, vy] = [raw[FIELD.VX] / ONE, raw[FIELD.VY] / ONE];
  return {
    tick: raw[FIELD.TICK],
    x: raw[FIELD.X] / ONE,
    y: raw[FIELD.Y] / ONE,
    heading: physics.headingRadians(raw),
    speed: Math.hypot(vx, vy) * TICKS_PER_SECOND,
    slide: (Math.abs(vy * raw[FIELD.HEADING_X] - vx * raw[FIELD.HEADING_Y]) / ONE) * TICKS_PER_SECOND,
    wheel: raw[FIELD.WHEEL] / FULL_LOCK,
    nitro: raw[FIELD.TANK] / physics.FULL_TANK,
    boosting: raw[FIELD.BOOSTING] === 1,
    surface: physics.SURFACES[raw[FIELD.SURFACE]],
    hits: raw[FIELD.HITS],
  };
}

/** @param {Run[]} inputs @param {number} steer @param {number} buttons */
function record(inputs, steer, buttons) {
  const last = inputs.at(-1);
  if (last?.[1] === steer && last[2] === buttons) last[0] += 1;
  else inputs.push([1, steer, buttons]);
}

/** @param {Course} track @returns {State} */
export function start(track) {
  const raw = onTheGrid(track);
  const lap = { missed_checkpoint: false, splits_ms: [], time_ms: null, inputs: [] };
  return { ...truckOf(raw), ...lap, raw, course: track.course };
}

/** @param {State} state @param {number} steer @param {number} buttons @returns {State} */
export function step(state, steer, buttons) {
  const whole = Math.max(-MAX_STEER, Math.min(MAX_STEER, Math.round(steer))) + 0; // Adding 0 turns -0 into 0.
  checkWhole("steer", whole, -MAX_STEER, MAX_STEER);
  checkWhole("buttons", buttons, 0, ALL_BUTTONS);
  const { raw } = state;
  physics.step(raw, state.course, whole, buttons);
  if (state.time_ms === null && state.tick < MAX_TICKS) {
    record(state.inputs, whole, buttons);
    if (raw[FIELD.SPLIT_COUNT] > state.splits_ms.length) state.splits_ms = physics.splitsMs(raw);
    state.time_ms = physics.finishMs(raw);
    state.missed_checkpoint = physics.reason(raw) === "missed_checkpoint";
  }
  return Object.assign(state, truckOf(raw));
}

/** @param {Course} track @param {readonly (readonly number[])[]} inputs @returns {Replay} */
export function replay(track, inputs) {
  let total = 0;
  for (const [ticks, steer, buttons] of inputs) {
    checkWhole("A run's ticks", ticks, 1, MAX_TICKS);
    checkWhole("steer", steer, -MAX_STEER, MAX_STEER);
    checkWhole("buttons", buttons, 0, ALL_BUTTONS);
    total += ticks;
  }
  checkWhole("A lap's ticks", total, 0, MAX_TICKS);

  const raw = onTheGrid(track);
  for (const [ticks, steer, buttons] of inputs) {
    for (let tick = 0; tick < ticks && physics.finishMs(raw) === null; tick++) {
      physics.step(raw, track.course, steer, buttons);
    }
  }
  const reason = physics.reason(raw);
  const tick = raw[reason === "missed_checkpoint" ? FIELD.MISSED_TICK : FIELD.TICK];
  return { time_ms: physics.finishMs(raw), splits_ms: physics.splitsMs(raw), reason, tick };
}
