// What the hand-written sources use of the generated physics.js.

type Field =
  | "TICK" | "X" | "Y" | "VX" | "VY" | "HEADING_X" | "HEADING_Y" | "WHEEL" | "TANK" | "BOOSTING"
  | "SURFACE" | "HITS" | "MISSED_TICK" | "SPLIT_COUNT";

export const FIELD: Record<Field, number>;
export const SURFACES: import("./rally.js").Surface[];
export const RULES_VERSION: number;
export const RULES_VERSIONS: number[];
export const FULL_TANK: number;
export const ONE: number;
export const TICKS_PER_SECOND: 60;
export const MAX_TICKS: 18000;
export const TUNED_TICKS: 54000;
export const MAX_STEER: 8;
export const THROTTLE: 1;
export const BRAKE: 2;
export const NITRO: 4;

export function newState(course: number[]): Float64Array;
export function step(state: Float64Array, course: number[], steer: number, buttons: number): void;
export function rulesVersion(course: number[]): number;
export function maxTicks(course: number[]): number;
export function lapCount(course: number[]): number;
export function lapTimesMs(state: Float64Array, course: number[]): number[];
export function finishMs(state: Float64Array): number | null;
export function splitsMs(state: Float64Array): number[];
export function reason(state: Float64Array): import("./rally.js").Replay["reason"];
export function headingRadians(state: Float64Array): number;
