// A lap's inputs as the server stores them: a format byte, each run's ticks in 16 bits, then the controls.

/** @import { Control, KeptLap } from "../rally.js" */
import { MAX_STEER, RULES_VERSIONS, TUNED_TICKS } from "../physics.js";
import { checkRuns, TRUCK_CONTROLS } from "./runs.js";

const TRUCK_FORMAT = "\x01";
const MODULE_FORMAT = "\x02";
const BUTTON_STATES = 8;

const byte = (/** @type {number} */ value) => String.fromCharCode(value);
const twoBytes = (/** @type {number} */ value) => String.fromCharCode(value & 255, value >> 8);

/** Both controls share a byte. @param {number[][]} runs */
function truckColumn(runs) {
  return runs.map(([, steer, buttons]) => byte((steer + MAX_STEER) * BUTTON_STATES + buttons));
}

/** @param {number[][]} runs @param {readonly Control[]} controls */
function moduleColumns(runs, controls) {
  return controls.flatMap(({ min, max }, index) => runs.map((run) => (max - min < 256 ? byte : twoBytes)(run[index + 1] - min)));
}

/**
 * The packing in base64. The runs stay as they are if the lap does not say what its controls are, or
 * if they do not fit them, which is for the server to explain.
 * @param {KeptLap["lap"]} lap
 */
export function packInputs({ inputs, controls, rules_version = 0 }) {
  if (!controls && !RULES_VERSIONS.includes(rules_version)) return inputs;
  try {
    checkRuns(inputs, controls ?? TRUCK_CONTROLS, TUNED_TICKS);
  } catch {
    return inputs;
  }
  const [format, columns] = controls ? [MODULE_FORMAT, moduleColumns(inputs, controls)] : [TRUCK_FORMAT, truckColumn(inputs)];
  return btoa([format, ...inputs.map(([ticks]) => twoBytes(ticks)), ...columns].join(""));
}
