// The picture: the track from a camera that follows one truck, and the minimap.

/** @import { Scene } from "../scene/scene.js" */
/** @import { Truck } from "../scene/trucks.js" */
import { Camera } from "../scene/camera.js";
import { Effects } from "../scene/effects.js";
import { openMinimap } from "./minimap.js";
import { part } from "./page.js";

export class Stage {
  effects = new Effects();
  camera = new Camera();
  lastFrameMs = performance.now();

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.road = scene.road;
    this.drawMinimap = openMinimap(part("minimap"), scene.road);
  }

  /** @param {number} nowMs @param {Truck & {speed: number}} followed @param {Truck[]} others */
  draw(nowMs, followed, others, gatesPassed = -1) {
    const shot = this.camera.follow(followed, followed.speed, Math.max(0, nowMs - this.lastFrameMs));
    this.lastFrameMs = nowMs;
    this.scene.draw(shot, [...others, followed], this.effects);
    this.drawMinimap(followed, others, gatesPassed);
  }
}
