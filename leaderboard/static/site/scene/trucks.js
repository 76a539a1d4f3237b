// A trophy truck seen from above, and the labels over trucks.

/** @import { Pen, View } from "./scene.js" */
import { BLACK, disc, drawAt, WHITE } from "./markings.js";

/**
 * @typedef {object} Truck
 * @property {number} x
 * @property {number} y
 * @property {number} heading radians clockwise from east
 * @property {number} progress along the road, which says whether it is on the bridge or under it
 * @property {string} colour
 * @property {string} [label]
 * @property {boolean} [ghost] see-through
 * @property {number} [wheel] from -1 to 1
 * @property {boolean} [boosting]
 * @property {boolean} [braking]
 */

const BODY = new Path2D("M-26-11q0-2 3-2h12l3 2h13l3-2h12q8 1 8 8v10q0 7-8 8h-12l-3-2h-13l-3 2h-12q-3 0-3-2z");
const GLASS = new Path2D("M5-8.5l6-1q3.5 9.5 0 19l-6-1zM-7-8l-2.5-1v18l2.5-1z");
const FLAME = new Path2D("M0-4.5q-10-3-30 4.5q20 7.5 30 4.5z");
const GHOST_OPACITY = 0.55;
const LABEL_HEIGHT = 18;
const LABEL_WIDTH = 120;

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} length @param {number} width */
function box(pen, colour, x, y, length, width, radius = 1) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x - length / 2, y - width / 2, length, width, radius);
  pen.fill();
}

/** @param {Pen} pen */
function drawFlames(pen) {
  for (const side of [-6, 6]) {
    drawAt(pen, { x: -26, y: side, heading: 0 }, () => {
      pen.scale(1 + Math.random() * 0.6, 1);
      for (const colour of ["#ff7a1fcc", "#ffe14d", "#d6f4ff"]) {
        pen.fillStyle = colour;
        pen.fill(FLAME);
        pen.scale(0.62, 0.7);
      }
    });
  }
}

/** @param {Pen} pen @param {Truck} truck */
function drawBody(pen, { colour, wheel = 0, braking }) {
  for (const y of [-13.5, 13.5]) {
    box(pen, BLACK, -16, y, 14, 8, 2.5);
    drawAt(pen, { x: 15, y, heading: wheel * 0.45 }, () => box(pen, BLACK, 0, 0, 13, 7.5, 2.5));
  }
  box(pen, "#33363e", 0.5, 0, 58, 15, 2); // the bumpers
  pen.fillStyle = colour;
  pen.fill(BODY);
  pen.strokeStyle = "#000000a6";
  pen.lineWidth = 1.2;
  pen.stroke(BODY);
  box(pen, "#ffffff33", -1, 0, 12, 17, 2); // the roof
  for (const y of [-2.6, 2.6]) box(pen, WHITE, 9.5, y, 33, 2.8);
  pen.fillStyle = "#16222f";
  pen.fill(GLASS);
  box(pen, "#24262c", -17.5, 0, 14, 18, 2); // the bed, with a spare wheel
  disc(pen, "#0d0e10", -17.5, 0, 6);
  disc(pen, "#9aa0aa", -17.5, 0, 2.4);
  for (const y of [-6, -2, 2, 6]) disc(pen, "#fff3b8", 3.6, y, 1.4);
  for (const y of [-8.5, 8.5]) {
    box(pen, "#fff8d6", 25, y, 2.6, 4.5);
    box(pen, braking ? "#ff3b30" : "#8f1511", -25.6, y, braking ? 4 : 2, 5);
    if (braking) disc(pen, "#ff3b3047", -28, y, 7);
  }
}

/** @param {Pen} pen @param {Truck} truck @param {number} size */
export function drawTruck(pen, truck, size, opacity = truck.ghost ? GHOST_OPACITY : 1) {
  if (opacity === 1) {
    const shadow = { ...truck, x: truck.x + 4 * size, y: truck.y + 5 * size };
    drawAt(pen, shadow, () => box(pen, "#00000047", 0, 0, 58 * size, 33 * size, 9 * size));
  }
  drawAt(pen, truck, () => {
    pen.globalAlpha = opacity;
    pen.scale(size, size);
    if (truck.boosting) drawFlames(pen);
    drawBody(pen, truck);
  });
}

/**
 * Draws in CSS pixels. A label gives way to the last truck and to a later one's label, and a ghost's to any solid truck.
 * @param {Pen} pen @param {Truck[]} trucks @param {View} view @param {number} size
 */
export function drawLabels(pen, trucks, view, size) {
  Object.assign(pen, { font: "600 12px sans-serif", textAlign: "center", textBaseline: "middle" });
  const reach = 32 * size * view.scale;
  /** @param {Truck} truck */
  const onScreen = ({ x, y }) => ({ x: (x - view.west) * view.scale, y: (y - view.north) * view.scale });
  const solid = trucks
    .filter((truck) => !truck.ghost)
    .map((truck) => ({ ...onScreen(truck), width: 2 * reach, height: 2 * reach }));
  /** @type {typeof solid} */
  const drawn = [];
  for (const truck of trucks.toReversed()) {
    if (!truck.label) continue;
    const width = Math.min(pen.measureText(truck.label).width, LABEL_WIDTH) + 12;
    // Live rivals run in a pack, nose to tail, so each one's label is on its driver's left.
    const isRival = !truck.ghost && truck !== trucks.at(-1);
    const angle = isRival ? truck.heading : 0;
    const x = onScreen(truck).x + Math.sin(angle) * (reach + width / 2);
    const y = onScreen(truck).y - Math.cos(angle) * (reach + LABEL_HEIGHT / 2);
    const covers = (/** @type {typeof drawn[0]} */ other) =>
      Math.abs(other.y - y) < (other.height + LABEL_HEIGHT) / 2 && Math.abs(other.x - x) < (other.width + width) / 2;
    const inFront = truck.ghost ? solid : isRival ? solid.slice(-1) : [];
    if (drawn.some(covers) || inFront.some(covers)) continue;
    drawn.push({ x, y, width, height: LABEL_HEIGHT });
    box(pen, "#14161bbf", x, y, width, LABEL_HEIGHT, 5);
    pen.fillStyle = truck.colour;
    pen.fillText(truck.label, x, y + 0.5, LABEL_WIDTH);
  }
}
