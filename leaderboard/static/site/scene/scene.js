// Draws a track and its trucks on a canvas, at the size that CSS gives the canvas.
//
//   const scene = await openScene(canvas, track);             // track: the API's JSON
//   const truck = { ...ghostAt(trace, ms), colour: "#ff6a2b", label: "Ada" };   // ghosts.js
//   const rival = { ...ghostAt(other, ms), colour: "#5ad1ff", ghost: true };
//   scene.draw(truck, [rival, truck]);                        // centred on a place; later trucks on top
//   scene.draw({ x, y, span: 1400 }, trucks);                 // span: how many units to show, roughly
//   scene.draw(null, trucks);                                 // the whole track
//
// camera.js follows a truck smoothly, and effects.js adds dust and tyre marks.

/** @import { Track } from "../../client/rally.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Truck } from "./trucks.js" */
import { circuitGround } from "./circuit.js";
import { dirtGround } from "./dirt.js";
import { Road } from "./road.js";
import { drawLabels, drawTruck } from "./trucks.js";

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{x: number, y: number, span?: number}} Shot */
/** @typedef {{west: number, north: number, east: number, south: number, scale: number}} View */
/**
 * @typedef {object} Ground
 * @property {(pen: Pen, view: View) => void} draw
 * @property {(pen: Pen, view: View) => void} [drawDeck] what lies over the trucks of the lower level
 * @property {(progress: number) => boolean} isHigh
 * @property {(progress: number) => boolean} isCovered
 */
/** @typedef {Awaited<ReturnType<typeof openScene>>} Scene */

const USUAL_SPAN = 1000;
const MOST_PIXELS = 3_000_000;
const SMALLEST_TRUCK_SCALE = 0.4;

/** @param {HTMLCanvasElement} canvas @param {Track} track */
export async function openScene(canvas, track) {
  const road = new Road(track);
  const ground = await (track.kind === "dirt" ? dirtGround(track, road) : circuitGround(track, road));
  return { road, ...sceneOn(canvas, track.bounds, ground) };
}

/** @param {HTMLCanvasElement} canvas @param {number[]} bounds west, north, east and south @param {Ground} ground */
export function sceneOn(canvas, bounds, ground) {
  const pen = /** @type {Pen} */ (canvas.getContext("2d", { alpha: false }));

  /** @param {Shot | null} shot @returns {View} */
  function frame(shot) {
    const { width, height } = canvas;
    const [west, north, east, south] = bounds;
    const { x, y } = shot ?? { x: (west + east) / 2, y: (north + south) / 2 };
    const scale = shot
      ? Math.sqrt(width * height) / (shot.span ?? USUAL_SPAN)
      : Math.min(width / (east - west), height / (south - north));
    const [across, down] = [width / scale / 2, height / scale / 2];
    return { west: x - across, north: y - down, east: x + across, south: y + down, scale };
  }

  /** @param {Shot | null} shot @param {Truck[]} trucks @param {Effects} [effects] */
  function draw(shot, trucks, effects) {
    const density = fit(canvas);
    if (!density) return;
    const view = frame(shot);
    const size = Math.max(1, (SMALLEST_TRUCK_SCALE * density) / view.scale);
    pen.setTransform(view.scale, 0, 0, view.scale, -view.west * view.scale, -view.north * view.scale);
    ground.draw(pen, view);
    for (const high of ground.drawDeck ? [false, true] : [false]) {
      const onLevel = (/** @type {{progress: number}} */ thing) => ground.isHigh(thing.progress) === high;
      if (high) ground.drawDeck?.(pen, view);
      effects?.draw(pen, view, onLevel);
      for (const truck of trucks.filter(onLevel)) drawTruck(pen, truck, size);
    }
    // A driver must still see where their truck points in the tunnel.
    for (const truck of trucks) {
      if (!truck.ghost && ground.isCovered(truck.progress)) drawTruck(pen, truck, size, 0.3);
    }
    pen.setTransform(density, 0, 0, density, 0, 0);
    drawLabels(pen, trucks, { ...view, scale: view.scale / density }, size);
  }

  return { draw };
}

/** Sizes a canvas to its box, and returns its pixels to a CSS pixel: 0 if it is not shown. @param {HTMLCanvasElement} canvas */
export function fit(canvas) {
  const { clientWidth, clientHeight } = canvas;
  if (!clientWidth || !clientHeight) return 0;
  const density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (clientWidth * clientHeight)));
  const [width, height] = [Math.round(clientWidth * density), Math.round(clientHeight * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return density;
}
