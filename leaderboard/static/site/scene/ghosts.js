// Where a ghost is at any instant.

/** @import { Trace } from "../../client/rally.js" */
import { TICKS_PER_SECOND } from "../../client/rally.js";
import { turn } from "./road.js";

/** It waits on the grid before its lap, and at the finish after it. @param {Trace} trace @param {number} ms */
export function ghostAt(trace, ms) {
  const { interval_ticks: interval, ticks } = trace;
  const tick = Math.max(0, Math.min((ms * TICKS_PER_SECOND) / 1000, ticks));
  const before = Math.floor(tick / interval);
  const after = Math.min(before + 1, trace.x.length - 1);
  const share = (tick - before * interval) / (Math.min(after * interval, ticks) - before * interval || 1);
  const between = (/** @type {number[]} */ values) => values[before] + share * (values[after] - values[before]);
  const [from, to] = [before, after].map((sample) => (trace.heading[sample] * Math.PI) / 180);
  return {
    x: between(trace.x),
    y: between(trace.y),
    heading: from + share * turn(from, to),
    progress: between(trace.progress),
  };
}
