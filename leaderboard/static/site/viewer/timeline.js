// A ghost, read by distance along the road rather than by time.

/** @import { Trace } from "../../client/rally.js" */
import { TICK_MS } from "../clock.js";

const SMOOTHING = 3; // Samples on each side. Positions are rounded, so speeds from fewer are ragged.
const STUDIO_PROGRESS = 10_000;

/** A trusted ghost counts in its own game's ticks, and the last of them is the finish. @param {Trace} trace @param {any} ruleset */
function tickMsOf(trace, ruleset) {
  if (ruleset?.kind === "trusted") return Number(trace.time_ms) / trace.ticks;
  return ruleset ? 1000 / ruleset.tick_rate : TICK_MS;
}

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
  /** @param {Trace & {splits_ms?: number[]}} trace @param {any} track */
  constructor(trace, track) {
    const { x, y } = trace;
    // The length of the race, over all its laps.
    const distance = track.kind === "studio" ? STUDIO_PROGRESS : track.distance * (track.laps ?? 1);
    this.distance = distance;
    this.tickMs = tickMsOf(trace, track.ruleset);
    const times = x.map((_, i) => Math.min(i * trace.interval_ticks, trace.ticks) * this.tickMs);
    this.trace = trace;
    this.splitsMs = trace.splits_ms;
    this.endMs = trace.time_ms ?? trace.ticks * this.tickMs;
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
