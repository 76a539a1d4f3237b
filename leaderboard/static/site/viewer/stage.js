// What the viewer draws laps on: their track if they were driven on one of Rally's, or else their own paths.

/** @import { Trace } from "../../client/rally.js" */
/** @import { Pen, View } from "../scene/scene.js" */
import { TICK_MS } from "../clock.js";
import { ghostAt } from "../scene/ghosts.js";
import { openScene, sceneOn } from "../scene/scene.js";

/** @typedef {import("./timeline.js").Timeline} Timeline */

const USUAL_SPEED = 0.45; // A truck's, in units a millisecond. Paths are scaled to it, whatever their own units.
const [ROAD_WIDTH, MARGIN, GRID, CHEQUER] = [150, 250, 200, 25];
const [LEAST_SHARE_INSIDE, LEAST_SHARE_COVERED] = [0.9, 0.2];

/** @param {HTMLCanvasElement} canvas @param {any} track @param {Timeline} lap */
export async function openStage(canvas, track, lap) {
  if (track.kind !== "studio" && (!track.ruleset || liesOn(track.bounds, lap.trace))) {
    return { draw: (await openScene(canvas, track)).draw, poseOf: poseAt, showRival() {} };
  }
  const { x, y } = lap.trace;
  const length = x.reduce((sum, _, i) => sum + (i && Math.hypot(x[i] - x[i - 1], y[i] - y[i - 1])), 0);
  const scale = length ? (USUAL_SPEED * lap.endMs) / length : 1;
  /** A canvas has few digits, so the start becomes the origin. @param {number} across @param {number} down */
  const placed = (across, down) => ({ x: (across - x[0]) * scale, y: (down - y[0]) * scale });
  /** @param {Timeline} each @param {number} ms */
  const poseOf = (each, ms) => {
    const pose = poseAt(each, ms);
    return { ...pose, ...placed(pose.x, pose.y) };
  };
  /** @param {Timeline} each */
  const pathOf = ({ trace }) => {
    const path = new Path2D();
    for (const place of trace.x.map((across, i) => placed(across, trace.y[i]))) path.lineTo(place.x, place.y);
    return path;
  };

  const paths = [pathOf(lap)];
  const [west, north, east, south] = boundsOf(lap.trace);
  const [from, to] = [placed(west, north), placed(east, south)];
  const finish = poseOf(lap, Infinity);
  const { draw } = sceneOn(canvas, [from.x - MARGIN, from.y - MARGIN, to.x + MARGIN, to.y + MARGIN], {
    draw: (pen, view) => drawGround(pen, view, paths, lap.trace.time_ms ? finish : null),
    isHigh: () => false,
    isCovered: () => false,
  });
  /** @param {Timeline | null} rival */
  const showRival = (rival) => paths.splice(1, 1, ...(rival ? [pathOf(rival)] : []));
  return { draw, poseOf, showRival };
}

/** @param {Timeline} lap @param {number} ms */
function poseAt(lap, ms) {
  return ghostAt(lap.trace, (ms * TICK_MS) / lap.tickMs);
}

/** @param {Trace} trace */
function boundsOf({ x, y }) {
  return [Math.min(...x), Math.min(...y), Math.max(...x), Math.max(...y)];
}

/** A studio's game may use a Rally track, and still give places in units of its own. @param {number[]} bounds @param {Trace} trace */
function liesOn([west, north, east, south], trace) {
  const inside = trace.x.filter((x, i) => x >= west && x <= east && trace.y[i] >= north && trace.y[i] <= south);
  const [left, top, right, bottom] = boundsOf(trace);
  const covered = Math.max((right - left) / (east - west), (bottom - top) / (south - north));
  return inside.length >= LEAST_SHARE_INSIDE * trace.x.length && (covered >= LEAST_SHARE_COVERED || !trace.time_ms);
}

/** @param {Pen} pen @param {View} view @param {Path2D[]} paths @param {{x: number, y: number, heading: number} | null} finish */
function drawGround(pen, { west, north, east, south, scale }, paths, finish) {
  /** @param {Path2D} path @param {string} colour @param {number} width */
  const stroke = (path, colour, width) => Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke(path);
  pen.save();
  Object.assign(pen, { fillStyle: "#1b2c1c", lineJoin: "round", lineCap: "round" }).fillRect(west, north, east - west, south - north);
  // The grid shows speed. It grows coarser as the view widens.
  const grid = new Path2D();
  const step = GRID * Math.ceil((east - west) / GRID / 20);
  for (let x = Math.floor(west / step) * step; x < east; x += 2 * step) grid.rect(x, north - step, step, south - north + 2 * step);
  for (let y = Math.floor(north / step) * step; y < south; y += 2 * step) grid.rect(west - step, y, east - west + 2 * step, step);
  stroke(grid, "#2a3f2b", 1 / scale);
  for (const path of paths) stroke(path, "#464c59", Math.max(ROAD_WIDTH, 10 / scale));
  for (const [i, path] of paths.entries()) stroke(path, i ? "#2b93d9" : "#f2601f", 2 / scale);
  if (finish) {
    pen.translate(finish.x, finish.y);
    pen.rotate(finish.heading);
    for (let square = 0; square < 12; square++) {
      const [ahead, aside] = [square % 2, square >> 1];
      pen.fillStyle = (ahead + aside) % 2 ? "#14161a" : "#f4f2ea";
      pen.fillRect(ahead * CHEQUER, (aside - 3) * CHEQUER, CHEQUER, CHEQUER);
    }
  }
  pen.restore();
}
