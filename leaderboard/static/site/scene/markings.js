// What is painted on any road: arrows, the grid, the finish and checkpoints.

/** @import { Pose } from "../../client/rally.js" */
/** @import { Place } from "./road.js" */
/** @import { Pen, View } from "./scene.js" */
import { placeOf } from "./road.js";

export const WHITE = "#f4f2ea";
export const BLACK = "#1b1c20";
export const YELLOW = "#ffd21f";
const ARROW = new Path2D("M-22-20l16 20-16 20h11l16-20-16-20zM-2-20l16 20-16 20h11l16-20-16-20z");
const GRID_SLOT = new Path2D("M8-21h24v42h-24v-4h20v-34h-20z");

/** @param {View} view @param {{x: number, y: number}} place @param {number} reach */
export function isInView({ west, north, east, south }, { x, y }, reach) {
  return x > west - reach && x < east + reach && y > north - reach && y < south + reach;
}

/** Draws with the origin at a place, and x pointing ahead. @param {Pen} pen @param {Place} place @param {() => void} draw */
export function drawAt(pen, { x, y, heading }, draw) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(heading);
  draw();
  pen.restore();
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} radius */
export function disc(pen, colour, x, y, radius) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @param {Pen} pen @param {View} view @param {Place[]} places */
export function drawArrows(pen, view, places) {
  pen.fillStyle = "#ffffff66";
  for (const place of places) if (isInView(view, place, 40)) drawAt(pen, place, () => pen.fill(ARROW));
}

/** @param {Pen} pen @param {Place} line @param {Pose[]} grid @param {number} reach */
export function drawStart(pen, line, grid, reach) {
  pen.fillStyle = "#f4f2eab3";
  for (const slot of grid) drawAt(pen, placeOf(slot), () => pen.fill(GRID_SLOT));
  const square = reach / 7;
  drawAt(pen, line, () => {
    for (let row = 0; row < 3; row++) {
      for (let column = -7; column < 7; column++) {
        pen.fillStyle = (row + column) % 2 ? BLACK : WHITE;
        pen.fillRect(row * square, column * square, square, square);
      }
    }
  });
}

/** @param {Pen} pen @param {Place} line @param {number} reach */
export function drawCheckpoint(pen, line, reach) {
  drawAt(pen, line, () => {
    pen.fillStyle = "#ffd21f2e";
    pen.fillRect(0, -reach, 26, 2 * reach);
    pen.fillStyle = "#ffd21fd9";
    pen.fillRect(-3, -reach, 6, 2 * reach);
    for (const side of [-reach, reach]) {
      disc(pen, BLACK, 0, side, 13);
      disc(pen, YELLOW, 0, side, 10);
      disc(pen, BLACK, 0, side, 4);
    }
  });
}
