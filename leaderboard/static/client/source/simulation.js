// Runs the generated physics, records its inputs, and shows its integers in units fit for drawing.

/** @import { Course, Replay, State } from "../rally.js" */
import * as physics from "../physics.js";
import { FIELD, MAX_STEER, ONE, RULES_VERSIONS, TICKS_PER_SECOND } from "../physics.js";
import { checkControls, checkRuns, record, TRUCK_CONTROLS, wholeWithin } from "./runs.js";

const FULL_LOCK = 8 * MAX_STEER;

/** @param {Course} track */
function courseOf(track) {
  if (track?.ruleset) throw new RangeError("This track has a studio's ruleset. Take `start`, `step` and `replay` from `loadRuleset`.");
  if (!Array.isArray(track?.course)) throw new TypeError("A track is the JSON of GET /api/v1/tracks/{id}.");
  if (!RULES_VERSIONS.includes(track.rules_version ?? physics.rulesVersion(track.course))) {
    const known = RULES_VERSIONS.join(" and ");
    throw new RangeError(`This track runs rules version ${track.rules_version}, and this module ${known}.`);
  }
  return track.course;
}

/** @param {Course} track */
export function maxTicks(track) {
  return physics.maxTicks(courseOf(track));
}

/** @param {Float64Array} raw @param {number[]} course */
function lapTimesOf(raw, course) {
  const lap_times_ms = physics.lapTimesMs(raw, course);
  return { lap_times_ms, best_lap_ms: lap_times_ms.length ? Math.min(...lap_times_ms) : null };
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

/** @param {Course} track @returns {State} */
export function start(track) {
  const course = courseOf(track);
  const raw = physics.newState(course);
  const rules = { rules_version: physics.rulesVersion(course), max_ticks: maxTicks(track), laps: physics.lapCount(course) };
  const lap = { lap: 1, missed_checkpoint: false, splits_ms: [], time_ms: null, inputs: [] };
  return { ...truckOf(raw), ...rules, ...lap, ...lapTimesOf(raw, course), raw, course };
}

/** @param {State} state @param {number} steer @param {number} buttons @returns {State} */
export function step(state, steer, buttons) {
  const whole = wholeWithin(steer, TRUCK_CONTROLS[0]);
  checkControls([whole, buttons], TRUCK_CONTROLS);
  const { raw } = state;
  physics.step(raw, state.course, whole, buttons);
  if (state.time_ms === null && state.tick < state.max_ticks) {
    record(state.inputs, [whole, buttons]);
    if (raw[FIELD.SPLIT_COUNT] > state.splits_ms.length) {
      Object.assign(state, { splits_ms: physics.splitsMs(raw), ...lapTimesOf(raw, state.course) });
      state.lap = Math.min(state.laps, state.lap_times_ms.length + 1);
    }
    state.time_ms = physics.finishMs(raw);
    state.missed_checkpoint = physics.reason(raw) === "missed_checkpoint";
  }
  return Object.assign(state, truckOf(raw));
}

/** @param {Course} track @param {readonly (readonly number[])[]} inputs @returns {Replay} */
export function replay(track, inputs) {
  checkRuns(inputs, TRUCK_CONTROLS, maxTicks(track));
  const raw = physics.newState(track.course);
  for (const [ticks, steer, buttons] of inputs) {
    for (let tick = 0; tick < ticks && physics.finishMs(raw) === null; tick++) {
      physics.step(raw, track.course, steer, buttons);
    }
  }
  const reason = physics.reason(raw);
  const tick = raw[reason === "missed_checkpoint" ? FIELD.MISSED_TICK : FIELD.TICK];
  const laps = physics.lapCount(track.course) > 1 && lapTimesOf(raw, track.course);
  return { time_ms: physics.finishMs(raw), splits_ms: physics.splitsMs(raw), ...laps, reason, tick };
}
