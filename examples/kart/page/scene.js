// One frame: the sky, the landscape and the karts from behind the player's, and a map.

/** @import { Ghost } from "./board.js" */
/** @import { Kart, Piece } from "./memory.js" */
import { Camera } from "./camera.js";
import { kartShape } from "./karts.js";
import { landscape } from "./landscape.js";

const PLAYER_HUE = 352;
const BEHIND = 6.5;
const ABOVE = 3.1;

/** @param {Ghost} ghost @param {number} tick */
function ghostAt({ trace, hue, label }, tick) {
  const place = Math.min(tick / trace.interval_ticks, trace.x.length - 1);
  const [from, to] = [Math.floor(place), Math.ceil(place)];
  const between = (/** @type {number[]} */ values) => values[from] + (place - from) * (values[to] - values[from]);
  const turn = ((trace.heading[to] - trace.heading[from] + 540) % 360) - 180;
  const heading = ((trace.heading[from] + (place - from) * turn) * Math.PI) / 180;
  return { x: between(trace.x), y: between(trace.y), height: between(trace.height ?? []), heading, hue, label };
}

export class Scene {
  /** @param {HTMLCanvasElement} canvas @param {Piece[]} road */
  constructor(canvas, road) {
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    this.camera = new Camera(this.pen);
    this.road = road;
    this.shapes = landscape(road);
  }

  /** @param {Kart} kart @param {Ghost[]} ghosts @param {number} tick which may have a fraction */
  draw(kart, ghosts, tick) {
    const { pen, camera } = this;
    const { canvas } = pen;
    const scale = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(canvas.clientWidth * scale), Math.round(canvas.clientHeight * scale)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });

    // The camera looks nearly the way the kart moves, so a drift shows the kart's side.
    camera.turnTo(kart.heading + 0.6 * Math.atan2(kart.slide, Math.abs(kart.speed) + 6));
    camera.x = kart.x - BEHIND * camera.cos;
    camera.y = kart.y - BEHIND * camera.sin;
    camera.height = kart.height + ABOVE;
    camera.focal = Math.min(0.85 * height, 0.9 * width) / (1 + Math.abs(kart.speed) / 220);
    camera.horizon = 0.72 * height - (camera.focal * ABOVE) / BEHIND;
    this.drawSky();

    const rivals = ghosts.map((ghost) => ghostAt(ghost, tick));
    const ghostShapes = rivals.map((rival) => {
      const alpha = Math.min(0.6, Math.hypot(rival.x - kart.x, rival.y - kart.y) / 12, (camera.see([rival.x, rival.y, 0])[2] - 3) / 6);
      return { ...kartShape(rival, rival.hue, camera), alpha: Math.max(0, alpha), label: rival.label };
    });
    pen.font = `600 ${13 * scale}px system-ui, sans-serif`;
    pen.textAlign = "center";
    camera.draw([...this.shapes, ...ghostShapes, kartShape(kart, PLAYER_HUE, camera)]);
    this.drawMap([...rivals, { ...kart, hue: PLAYER_HUE }], scale);
  }

  drawSky() {
    const { pen } = this;
    const { heading, focal, horizon } = this.camera;
    const { width, height } = pen.canvas;
    /** @param {number} top @param {number} bottom @param {string[]} colours */
    const wash = (top, bottom, colours) => {
      const gradient = pen.createLinearGradient(0, top, 0, bottom);
      for (const [index, colour] of colours.entries()) gradient.addColorStop(index / (colours.length - 1), colour);
      pen.fillStyle = gradient;
      pen.fillRect(0, top, width, bottom - top + 1);
    };
    wash(0, horizon, ["#3b45a8", "#a467c2", "#ff9a8b", "#ffdc9c"]);
    const sun = 0.35 - heading;
    if (Math.cos(sun) > 0.2) {
      pen.beginPath();
      pen.arc(width / 2 + focal * Math.tan(sun), horizon - 0.17 * focal, 0.075 * focal, 0, 2 * Math.PI);
      pen.fillStyle = "#fff6cf";
      pen.fill();
    }
    for (const [range, colour] of ["#b47bb8", "#7d6bb0"].entries()) {
      pen.beginPath();
      pen.moveTo(0, horizon);
      for (let x = 0; x < width + 8; x += 8) {
        const bearing = heading + Math.atan((x - width / 2) / focal) + 2 * range;
        const peaks = 1.6 + Math.sin(3 * bearing) - Math.abs(Math.sin(7 * bearing)) + 0.5 * Math.abs(Math.sin(16 * bearing + 1));
        pen.lineTo(x, horizon - peaks * focal * (0.055 - 0.022 * range));
      }
      pen.lineTo(width, horizon);
      pen.fillStyle = colour;
      pen.fill();
    }
    wash(horizon, height, ["#b9d48c", "#66bd66", "#4fae5c", "#47a458", "#3f9a54"]);
  }

  /** @param {{x: number, y: number, hue: number}[]} karts @param {number} scale */
  drawMap(karts, scale) {
    const { pen, road } = this;
    const [east, north] = [Math.max(...road.map(({ x }) => x)), Math.min(...road.map(({ y }) => y))];
    pen.setTransform(0.26 * scale, 0, 0, 0.26 * scale, pen.canvas.width - 20 * scale, 72 * scale);
    pen.translate(-east, -north);
    pen.beginPath();
    for (const { x, y } of road) pen.lineTo(x, y);
    pen.closePath();
    pen.strokeStyle = "#fffb";
    pen.lineWidth = 14;
    pen.stroke();
    for (const { x, y, hue } of karts) {
      pen.beginPath();
      pen.arc(x, y, hue === PLAYER_HUE ? 20 : 13, 0, 2 * Math.PI);
      pen.fillStyle = `hsl(${hue} 90% 55%)`;
      pen.fill();
    }
    pen.resetTransform();
  }
}
