// The whole loop in a corner, with the next gate and a dot for each truck.

/** @import { Road } from "../scene/road.js" */
/** @import { Truck } from "../scene/trucks.js" */
import { BLACK, disc, drawAt, WHITE, YELLOW } from "../scene/markings.js";
import { fit } from "../scene/scene.js";

const FILL = 0.8;
/** In dirt units. On a large track, a wider line would join stretches that lie side by side. */
const WIDEST_ROAD = 280;
const POINTER = new Path2D("M7 0-4.5 5.5-2 0-4.5-5.5z");

/** @param {HTMLCanvasElement} canvas @param {Road} road */
export function openMinimap(canvas, road) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [xs, ys] = [road.points.map(({ x }) => x), road.points.map(({ y }) => y)];
  const [west, east, north, south] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const side = Math.max(east - west, south - north) / FILL;
  const unit = side / 100;
  const loop = new Path2D();
  for (const { x, y } of road.points) loop.lineTo(x, y);
  loop.closePath();

  /** @param {Truck} me @param {Truck[]} ghosts @param {number} gatesPassed */
  return (me, ghosts, gatesPassed) => {
    if (!fit(canvas)) return;
    const scale = canvas.width / side;
    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.setTransform(scale, 0, 0, scale, (scale * (side - west - east)) / 2, (scale * (side - north - south)) / 2);
    Object.assign(pen, { strokeStyle: "#8b909c", lineWidth: Math.min(3.6 * unit, WIDEST_ROAD), lineJoin: "round" });
    pen.stroke(loop);
    for (const gate of [(gatesPassed + 1) % road.gates.length, 0]) {
      pen.fillStyle = gate ? YELLOW : WHITE;
      drawAt(pen, road.gates[gate], () => pen.fillRect(-unit, -4 * unit, 2 * unit, 8 * unit));
    }
    for (const { x, y, colour } of ghosts) disc(pen, colour, x, y, 2.2 * unit);
    drawAt(pen, me, () => {
      pen.scale(0.8 * unit, 0.8 * unit);
      Object.assign(pen, { fillStyle: me.colour, strokeStyle: BLACK, lineWidth: 2.5 });
      pen.stroke(POINTER);
      pen.fill(POINTER);
    });
  };
}
