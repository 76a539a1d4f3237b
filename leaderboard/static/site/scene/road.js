// The middle of the road, for drawing and for telling a driver which way to go. It judges nothing.

/** @import { DirtTrack, Pose, Track } from "../../client/rally.js" */
/** @typedef {{x: number, y: number, heading: number, height?: number}} Place */

export const TILE = 360;
export const CIRCUIT_UNIT = 10;
const POINTS_PER_TILE = 8;
/** What facing across the road counts for, against distance from it. It tells the arms of a crossing apart. */
const UNITS_PER_RADIAN = 150;

/** @param {Pose} pose @returns {Place} */
export function placeOf({ x, y, dx, dy }) {
  return { x, y, heading: Math.atan2(dy, dx) };
}

/** The shorter turn from one heading to another, in radians. @param {number} from @param {number} to */
export function turn(from, to) {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

/** The place that is a share of the way from one to another. @param {Place} from @param {Place} to @param {number} share */
export function blend(from, to, share) {
  return {
    x: from.x + share * (to.x - from.x),
    y: from.y + share * (to.y - from.y),
    heading: from.heading + share * turn(from.heading, to.heading),
  };
}

/** @param {DirtTrack} track */
function throughTiles({ tiles }) {
  return tiles.flatMap((tile, index) => {
    const [before, after] = [tiles[(index || tiles.length) - 1], tiles[(index + 1) % tiles.length]];
    const [inX, inY, outX, outY] = [tile.x - before.x, tile.y - before.y, after.x - tile.x, after.y - tile.y];
    return Array.from({ length: POINTS_PER_TILE }, (_, part) => {
      const share = part / POINTS_PER_TILE;
      const angle = (share * Math.PI) / 2;
      const [on, out] = inX === outX ? [share, share] : [Math.sin(angle), 1 - Math.cos(angle)];
      return {
        x: ((2 * tile.x + 1 + inX * (on - 1) + outX * out) * TILE) / 2,
        y: ((2 * tile.y + 1 + inY * (on - 1) + outY * out) * TILE) / 2,
      };
    });
  });
}

export class Road {
  /** @param {Track} track */
  constructor(track) {
    const line =
      track.kind === "dirt"
        ? throughTiles(track)
        : track.points.map(([x, y, z]) => ({ x: x * CIRCUIT_UNIT, y: z * CIRCUIT_UNIT, height: y * CIRCUIT_UNIT }));
    /** In driving order, from the start line. @type {Place[]} */
    this.points = line.map((point, index) => {
      const [before, after] = [line[(index || line.length) - 1], line[(index + 1) % line.length]];
      return { ...point, heading: Math.atan2(after.y - before.y, after.x - before.x) };
    });
    this.distance = track.distance;
    this.laps = track.laps ?? 1;
    /** The progress from one point to the next. */
    this.spacing = track.distance / line.length;
    const gates = track.kind === "dirt" ? [track.start_line, ...(track.checkpoints ?? [track.checkpoint])] : track.gates;
    /** The finish, then each checkpoint. */
    this.gates = gates.map(placeOf);
  }

  /** Any whole number is an index, since the road is a loop. @param {number} index */
  point(index) {
    return /** @type {Place} */ (this.points.at(index % this.points.length));
  }

  /** @param {number} progress */
  at(progress) {
    return this.point(Math.round(progress / this.spacing));
  }

  /** Like `at`, but between the points. @param {number} progress @returns {Place} */
  between(progress) {
    const index = Math.floor(progress / this.spacing);
    const [from, to] = [this.point(index), this.point(index + 1)];
    return blend(from, to, progress / this.spacing - index);
  }

  /**
   * Moves a truck along the road. It keeps its side of the road, and its angle to it.
   * @template {Place & {progress: number}} Moved @param {Moved} truck @param {number} distance @returns {Moved}
   */
  carry(truck, distance) {
    const progress = truck.progress + distance;
    const [from, to] = [this.between(truck.progress), this.between(progress)];
    const angle = turn(from.heading, to.heading);
    const [dx, dy, cos, sin] = [truck.x - from.x, truck.y - from.y, Math.cos(angle), Math.sin(angle)];
    const [x, y] = [to.x + dx * cos - dy * sin, to.y + dx * sin + dy * cos];
    return { ...truck, x, y, heading: truck.heading + angle, progress };
  }

  /**
   * The progress of a truck that has not been followed. Of the race's laps it takes the likeliest.
   * @param {Place} truck @param {number} expected progress
   */
  locate(truck, expected) {
    const misfits = this.points.map(
      ({ x, y, heading }) =>
        Math.hypot(x - truck.x, y - truck.y) + UNITS_PER_RADIAN * Math.abs(Math.sin(turn(heading, truck.heading))),
    );
    const within = this.follow(misfits.indexOf(Math.min(...misfits)) * this.spacing, truck);
    const lap = Math.max(0, Math.min(Math.round((expected - within) / this.distance), this.laps - 1));
    return within + lap * this.distance;
  }

  /**
   * A truck's progress, given what it last was. Walking there keeps to the truck's own arm.
   * @param {number} progress @param {{x: number, y: number}} truck
   */
  follow(progress, { x, y }) {
    const gap = (/** @type {number} */ index) => Math.hypot(this.point(index).x - x, this.point(index).y - y);
    let index = Math.round(progress / this.spacing);
    for (const way of [1, -1]) while (gap(index + way) < gap(index)) index += way;
    const point = this.point(index);
    const ahead = (x - point.x) * Math.cos(point.heading) + (y - point.y) * Math.sin(point.heading);
    return index * this.spacing + Math.max(-this.spacing / 2, Math.min(ahead, this.spacing / 2));
  }
}
