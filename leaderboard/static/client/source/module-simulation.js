// Runs a studio's WebAssembly module and records its inputs, by the rules of docs/spec/webassembly.md.

/** @import { ModuleReason, ModuleRuleset, ModuleState, ModuleTrack } from "../rally.js" */
import { checkControls, checkRuns, record, wholeWithin } from "./runs.js";

const MOST_MEMORY_BYTES = 64 * 2 ** 20;
const MOST_SPLITS = 255;
const POSE_BYTES = 20;

/** Ends a lap, from however deep. */
class Fault extends Error {
  /** @param {ModuleReason} reason */
  constructor(reason) {
    super(reason);
    this.reason = reason;
  }
}

/** @param {ModuleState} state */
const isTooLarge = ({ exports }) => exports.memory?.buffer.byteLength > MOST_MEMORY_BYTES;

/** The module's memory at an address that it gave. @param {ModuleState} state @param {number} address @param {number} size */
function viewAt(state, address, size) {
  const { buffer } = state.exports.memory;
  if (isTooLarge(state)) throw new Fault("out_of_memory");
  if ((address >>> 0) + size > buffer.byteLength) throw new Fault("bad_address");
  return new DataView(buffer, address >>> 0, size);
}

/** Returns how many checkpoints the module says are passed. @param {ModuleState} state */
function readPose(state) {
  const view = viewAt(state, state.exports.pose(), POSE_BYTES);
  const [x, y, height, heading] = [0, 4, 8, 12].map((offset) => view.getFloat32(offset, true));
  if (!Number.isFinite(x + y + height + heading)) throw new Fault("bad_pose");
  state.x = x;
  state.y = y;
  state.height = height;
  state.heading = heading;
  return view.getInt32(16, true);
}

/** Whatever goes wrong in `act` becomes the lap's reason. @param {ModuleState} state @param {() => void} act */
function guarded(state, act) {
  try {
    act();
  } catch (error) {
    if (error instanceof Fault) state.reason = error.reason;
    // A module imports nothing, so any error but a trap is the engine's for a lack of stack or memory.
    else state.reason = error instanceof WebAssembly.RuntimeError && !isTooLarge(state) ? "trap" : "out_of_memory";
  }
  return state;
}

/** @param {ModuleState} state @param {number} ticks */
const toMs = (state, ticks) => Math.floor((ticks * 1000) / state.tick_rate);

/** A module does not say where a lap ends, so each must have the same number of splits. @param {number[]} splits_ms @param {number} laps */
function lapTimesOf(splits_ms, laps) {
  const each = splits_ms.length / laps;
  const ends = Number.isInteger(each) ? splits_ms.filter((_, index) => (index + 1) % each === 0) : [];
  const lap_times_ms = ends.map((end, index) => end - (ends[index - 1] ?? 0));
  return { lap_times_ms, best_lap_ms: ends.length ? Math.min(...lap_times_ms) : null };
}

/** @param {ModuleState} state @param {number} time_ms what the module's `step` returned */
function finish(state, time_ms) {
  if (time_ms < 0) throw new Fault("void");
  if (time_ms < toMs(state, state.tick - 1) || time_ms > toMs(state, state.max_ticks)) throw new Fault("impossible_time");
  state.splits_ms.push(time_ms);
  state.time_ms = time_ms;
}

/** @param {ModuleState} state */
const isOver = (state) => state.time_ms !== null || state.reason !== null;

/** @param {ModuleState} state @param {readonly number[]} values */
function advance(state, values) {
  state.tick += 1;
  guarded(state, () => {
    const result = state.exports.step(...values);
    const passed = readPose(state);
    const isSplit = passed > state.checkpoints && state.splits_ms.length < MOST_SPLITS;
    state.checkpoints = Math.max(state.checkpoints, passed);
    if (result) return finish(state, result);
    if (isSplit) state.splits_ms.push(toMs(state, state.tick));
    if (state.tick === state.max_ticks) throw new Fault("never_finished");
  });
}

/** @type {ModuleRuleset["step"]} */
function step(state, ...given) {
  const values = given.map((value, index) => wholeWithin(value, state.controls[index] ?? state.controls[0]));
  checkControls(values, state.controls);
  if (isOver(state)) return state;
  record(state.inputs, values);
  advance(state, values);
  return state;
}

/** @param {number[]} course */
function bytesOf(course) {
  const view = new DataView(new ArrayBuffer(4 * course.length));
  for (const [index, value] of course.entries()) view.setInt32(4 * index, value, true);
  return new Uint8Array(view.buffer);
}

/**
 * @param {ModuleTrack} loaded @param {WebAssembly.Module} module @param {Uint8Array | null} file
 * @returns {ModuleRuleset}
 */
export function moduleRuleset(loaded, module, file) {
  /** @param {ModuleTrack} track */
  function rulesOf(track) {
    if (track?.ruleset?.module?.sha256 === loaded.ruleset.module.sha256 && track.file?.sha256 === loaded.file?.sha256) {
      return track.ruleset;
    }
    throw new RangeError(`This ruleset has the module and the file of ${loaded.id}. Load that of the track itself.`);
  }

  /** @type {ModuleRuleset["start"]} */
  function start(track) {
    const { controls, tick_rate, max_ticks } = rulesOf(track);
    const rules = { rules_version: track.rules_version, controls, tick_rate, max_ticks };
    const pose = { tick: 0, x: 0, y: 0, height: 0, heading: 0, checkpoints: 0 };
    /** @type {ModuleState} */
    const state = { ...rules, ...pose, splits_ms: [], time_ms: null, reason: null, inputs: [], exports: {} };
    const bytes = track.course ? bytesOf(track.course) : file;
    return guarded(state, () => {
      state.exports = new WebAssembly.Instance(module).exports;
      if (bytes && state.exports.track) {
        const { buffer, byteOffset } = viewAt(state, state.exports.track(bytes.length), bytes.length);
        new Uint8Array(buffer, byteOffset).set(bytes);
      }
      state.exports.start(track.seed);
      state.checkpoints = readPose(state);
    });
  }

  /** @type {ModuleRuleset["replay"]} */
  function replay(track, inputs) {
    const { controls, max_ticks } = rulesOf(track);
    checkRuns(inputs, controls, max_ticks);
    const state = start(track);
    for (const [ticks, ...values] of inputs) {
      for (let held = 0; held < ticks && !isOver(state); held++) advance(state, values);
    }
    const { time_ms, splits_ms, tick } = state;
    const laps = (track.laps ?? 1) > 1 && lapTimesOf(splits_ms, track.laps ?? 1);
    return { time_ms, splits_ms, ...laps, reason: isOver(state) ? state.reason : "never_finished", tick };
  }

  return { start, step, replay, maxTicks: (track) => rulesOf(track).max_ticks };
}
