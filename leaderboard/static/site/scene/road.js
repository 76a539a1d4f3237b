// The middle of the road, for drawing and for telling a driver which way to go. It judges nothing.

/** @import { DirtTrack, Pose, Track } from "../../client/rally.js" */
/** @typedef {{x: number, y: number, heading: number}} Place */

export const TILE = 360;
export const CIRCUIT_UNIT = 10;
const POINTS_PER_TILE = 8;

/** @param {Pose} pose @returns {Place} */
export function placeOf({ x, y, dx, dy }) {
  return { x, y, heading: Math.atan2(dy, dx) };
}

/** The shorter turn from one heading to another, in radians. @param {number} from @param {number} to */
export function turn(from, to) {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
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
        : track.points.map(([x, , z]) => ({ x: x * CIRCUIT_UNIT, y: z * CIRCUIT_UNIT }));
    /** In driving order, from the start line. @type {Place[]} */
    this.points = line.map((point, index) => {
      const [before, after] = [line[(index || line.length) - 1], line[(index + 1) % line.length]];
      return { ...point, heading: Math.atan2(after.y - before.y, after.x - before.x) };
    });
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
