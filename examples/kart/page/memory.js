// Reads what kart.c and road.h keep beyond the pose that Rally knows.

/** @import { ModuleState } from "rally" */

const SURFACES = /** @type {const} */ (["tarmac", "pad", "ramp", "water", "grass"]);
const PIECE_FIELDS = 9;

/** @param {ModuleState} state @param {number} address @param {number} count of floats, after which come integers */
function fieldsAt({ exports: { memory } }, address, count) {
  return [new Float32Array(memory.buffer, address, count), new Int32Array(memory.buffer, address + 4 * count)];
}

/** @typedef {ReturnType<typeof readRoad>[number]} Piece */
/** @param {ModuleState} state */
export function readRoad(state) {
  return Array.from({ length: state.exports.road_size() }, (_, index) => {
    const [floats, [surface]] = fieldsAt(state, state.exports.road() + 4 * PIECE_FIELDS * index, PIECE_FIELDS - 1);
    const [x, y, height, halfWidth, dx, dy, length, slope] = floats;
    return { x, y, height, halfWidth, dx, dy, length, slope, surface: SURFACES[surface] };
  });
}

/** @typedef {ReturnType<typeof readKart>} Kart */
/** @param {ModuleState} state */
export function readKart(state) {
  const [floats, [surface, boostTicks]] = fieldsAt(state, state.exports.pose(), 9);
  const [x, y, height, heading, , speed, slide, charge, ground] = floats;
  return { x, y, height, heading, speed, slide, charge, ground, boostTicks, surface: SURFACES[surface] };
}
