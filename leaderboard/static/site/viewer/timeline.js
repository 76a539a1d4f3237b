// A ghost, read by distance along the road rather than by time.

/** @import { Trace } from "../../client/rally.js" */
import { TICK_MS } from "../clock.js";

const SMOOTHING = 3; // Samples on each side. Positions are rounded, so speeds from fewer are ragged.

/**
 * Reads `ys` where the rising `xs` first reach `x`.
 * @param {number[]} xs @param {number[]} ys @param {number} x
 */
function lookUp(xs, ys, x) {
  const after = xs.findIndex((each) => each >= x);
  if (after <= 0) return ys[after === 0 ? 0 : ys.length - 1];
  const share = (x - xs[after - 1]) / (xs[after] - xs[after - 1]);
  return ys[after - 1] + share * (ys[after] - ys[after - 1]);
}

export class Timeline {
  /** @param {Trace & {splits_ms?: number[]}} trace @param {number} distance The length of the race, over all its laps. */
  constructor(trace, distance) {
    const { x, y } = trace;
    const times = x.map((_, i) => Math.min(i * trace.interval_ticks, trace.ticks) * TICK_MS);
    this.trace = trace;
    this.splitsMs = trace.splits_ms;
    this.endMs = trace.time_ms ?? trace.ticks * TICK_MS;
    this.times = times.with(-1, this.endMs);
    // A truck that backs up has still been as far as it had been.
    let furthest = -Infinity;
    const reached = trace.progress.map((each) => (furthest = Math.min(Math.max(furthest, each), distance - 1)));
    // Progress is only an estimate, so the finish is pinned to the lap's own time.
    this.reached = trace.time_ms ? reached.with(-1, distance) : reached;
    this.speeds = x.map((_, i) => {
      const [from, to] = [Math.max(i - SMOOTHING, 0), Math.min(i + SMOOTHING, x.length - 1)];
      return (1000 * Math.hypot(x[to] - x[from], y[to] - y[from])) / (times[to] - times[from] || 1);
    });
  }

  /** @param {number} ms */
  distanceAt(ms) {
    return lookUp(this.times, this.reached, ms);
  }

  /** @param {number} distance */
  msAt(distance) {
    return lookUp(this.reached, this.times, distance);
  }

  /** In units a second. @param {number} distance */
  speedAt(distance) {
    return lookUp(this.reached, this.speeds, distance);
  }

  /** How much sooner than `other` this lap got there. @param {Timeline} other @param {number} distance */
  leadMs(other, distance) {
    return other.msAt(distance) - this.msAt(distance);
  }
}
