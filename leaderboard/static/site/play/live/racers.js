// Everyone in a heat: where each is drawn, and in what order they run.

/** @import { Heat, HeatResult, LivePose, LiveRoom, Track } from "../../../client/rally.js" */
/** @import { Road } from "../../scene/road.js" */
import { start } from "../../../client/rally.js";
import { playerLabel } from "../wording.js";
import { Trail } from "./trail.js";

/**
 * @typedef {object} Racer
 * @property {number} id
 * @property {string} colour
 * @property {Trail} trail
 * @property {HeatResult} [result]
 */

/** Progress in a tick, for want of any truck to go by. */
const USUAL_PACE = 6.5;
// Each hue is far from those before it, and none is the player's own orange.
const HUES = { first: 60, range: 280, start: 0.5, step: 0.618 };

/** @param {number} index */
const colourOf = (index) => `hsl(${HUES.first + HUES.range * ((HUES.start + index * HUES.step) % 1)} 90% 70%)`;

/** @param {Racer} racer */
export const isDriving = ({ result }) => !result || result.status === "racing";

/** The time that may earn a place. @param {Racer} racer */
function timeOf({ result }) {
  const counts = result && !result.late && ["finished", "pending"].includes(result.status);
  return (counts && result.time_ms) || Number.MAX_SAFE_INTEGER;
}

export class Racers {
  /** @param {Heat} heat @param {Track} track @param {Road} road */
  constructor(heat, track, road) {
    const onGrid = start(track);
    this.number = heat.number;
    /** @type {Map<number, Racer>} */
    this.byId = new Map(
      heat.racers.map((id, index) => [id, { id, colour: colourOf(index), trail: new Trail(road, onGrid) }]),
    );
  }

  /** @param {LiveRoom["results"]} heat */
  noteResults(heat) {
    if (heat?.number !== this.number) return;
    const results = new Map(heat.results.map((result) => [result.player.id, result]));
    for (const racer of this.byId.values()) {
      racer.result = results.get(racer.id);
      if (!racer.result) this.byId.delete(racer.id); // The account has been deleted.
    }
  }

  /** @param {number} id @param {LivePose} pose @param {number} nowTick */
  notePose(id, pose, nowTick) {
    const pace = [...this.byId.values()].find(({ trail }) => trail.pace)?.trail.pace ?? USUAL_PACE;
    this.byId.get(id)?.trail.add(pose, nowTick, pace);
  }

  /**
   * Those with a time come first. The rest are compared at one tick that is known of them all, so
   * that a delay costs nobody a place.
   * @param {number} nowTick
   */
  inOrder(nowTick) {
    const all = [...this.byId.values()];
    const moving = all.filter((racer) => isDriving(racer) && !racer.trail.isStale(nowTick));
    const tick = nowTick - Math.max(0, ...moving.map(({ trail }) => trail.lagTicks));
    const progress = new Map(all.map((racer) => [racer, isDriving(racer) ? racer.trail.at(tick).progress : -1e9]));
    return all.sort((a, b) => timeOf(a) - timeOf(b) || Number(progress.get(b)) - Number(progress.get(a)));
  }

  /**
   * A truck that is no longer heard from fades, and goes once it is out of the heat.
   * @param {number} nowTick @param {number} [driver] whose own truck is drawn from this page's physics
   */
  trucksAt(nowTick, driver) {
    return [...this.byId.values()]
      .filter((racer) => racer.id !== driver && (isDriving(racer) || !racer.trail.isStale(nowTick)))
      .map((racer) => ({
        ...racer.trail.show(nowTick, driver !== undefined),
        id: racer.id,
        colour: racer.colour,
        label: racer.result && playerLabel(racer.result.player),
        ghost: racer.trail.isStale(nowTick),
      }));
  }
}
