// What a driven truck leaves behind: tyre marks, dust, and debris where it hits something.

/** @import { State, Surface } from "../../client/rally.js" */
/** @import { Pen, View } from "./scene.js" */
import { disc, isInView } from "./markings.js";

/** @typedef {{x: number, y: number, progress: number}} Spot */
/** @typedef {Spot & {toX: number, toY: number, heavy: boolean}} Mark */
/** @typedef {Spot & {vx: number, vy: number, colour: string, radius: number, growth: number, life: number}} Puff */

const MOST_MARKS = 2400;
const SKID_SPEED = 70;
/** @type {Record<Surface, string>} */
const DUST = {
  dirt: "#ecd3a8",
  tarmac: "#e8e8ec",
  gravel: "#d5d0c4",
  mud: "#94704c",
  ice: "#ffffff",
  verge: "#e6d2a2",
};

const scatter = (/** @type {number} */ reach) => (Math.random() * 2 - 1) * reach;

export class Effects {
  /** @type {Mark[]} */
  marks = [];
  /** @type {Puff[]} */
  puffs = [];
  /** @type {Spot[]} */
  wheels = [];
  hits = 0;

  /** Marks stay from one attempt to the next, so a driver sees their last line. */
  restart() {
    [this.puffs, this.wheels, this.hits] = [[], [], 0];
  }

  /** Call it after each tick. @param {State} state @param {number} progress @param {boolean} braking */
  tick(state, progress, braking) {
    const { x, y, speed, surface } = state;
    const [cos, sin] = [Math.cos(state.heading), Math.sin(state.heading)];
    const skidding = state.slide > SKID_SPEED || (braking && speed > SKID_SPEED);
    const shows = speed > 30 && (skidding || (surface !== "tarmac" && surface !== "ice"));
    const wheels = [-13, 13].map((side) => ({ x: x - 16 * cos - side * sin, y: y - 16 * sin + side * cos, progress }));

    if (state.tick % 3 === 0) {
      if (shows)
        this.marks.push(
          ...this.wheels.map((from, i) => ({ ...from, toX: wheels[i].x, toY: wheels[i].y, heavy: skidding })),
        );
      this.marks.splice(0, this.marks.length - MOST_MARKS);
      this.wheels = wheels;
    }
    for (const wheel of shows ? wheels : []) {
      if (Math.random() > (skidding || state.boosting ? 0.8 : speed / 650)) continue;
      const drift = { vx: scatter(0.5) - cos * 0.4, vy: scatter(0.5) - sin * 0.4 };
      this.puffs.push({
        ...wheel,
        ...drift,
        colour: DUST[surface],
        radius: 4,
        growth: 0.3 + Math.random() * 0.25,
        life: 1,
      });
    }
    for (let piece = 0; state.hits > this.hits && speed > 40 && piece < 3; piece++) {
      const colour = surface === "verge" ? "#ffd65a" : "#8fd14f";
      this.puffs.push({ x, y, progress, vx: scatter(3), vy: scatter(3), colour, radius: 2.5, growth: 0, life: 1 });
    }
    this.hits = state.hits;

    for (const puff of this.puffs) {
      puff.x += puff.vx;
      puff.y += puff.vy;
      puff.radius += puff.growth;
      puff.life -= puff.growth ? 1 / 45 : 1 / 20;
    }
    this.puffs = this.puffs.filter((puff) => puff.life > 0);
  }

  /** @param {Pen} pen @param {View} view @param {(spot: Spot) => boolean} onLevel */
  draw(pen, view, onLevel) {
    const marks = this.marks.filter((mark) => isInView(view, mark, 40) && onLevel(mark));
    pen.lineWidth = 6;
    for (const heavy of [false, true]) {
      pen.strokeStyle = heavy ? "#140c0659" : "#140c062b";
      pen.beginPath();
      for (const mark of marks.filter((each) => each.heavy === heavy)) {
        pen.moveTo(mark.x, mark.y);
        pen.lineTo(mark.toX, mark.toY);
      }
      pen.stroke();
    }
    for (const puff of this.puffs.filter(onLevel)) {
      pen.globalAlpha = puff.life * (puff.growth ? 0.42 : 1);
      disc(pen, puff.colour, puff.x, puff.y, puff.radius);
    }
    pen.globalAlpha = 1;
  }
}
