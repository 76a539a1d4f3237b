// One attempt. Its ticks follow the clock, however often or seldom it is asked to advance.

/** @import { Track } from "../../client/rally.js" */
/** @import { Effects } from "../scene/effects.js" */
/** @import { Road } from "../scene/road.js" */
import { BRAKE, start, step, TICKS_PER_SECOND } from "../../client/rally.js";
import { TICK_MS } from "../clock.js";
import { blend, turn } from "../scene/road.js";

/** @typedef {{steer: number, buttons: number}} Held */

const WRONG_WAY_RADIANS = 2;
const WRONG_WAY_TICKS = 30;
const ROLL_OUT_TICKS = 4 * TICKS_PER_SECOND;
const CARD_DELAY_MS = 700;
const MY_COLOUR = "#ff6a2b";

export class Race {
  /** @param {Track} track @param {Road} road @param {Effects} effects @param {number} goMs when the lap starts */
  constructor(track, road, effects, goMs) {
    this.road = road;
    this.effects = effects;
    this.goMs = goMs;
    this.state = start(track);
    this.pose = this.poseAfter(0);
    this.before = this.pose;
    this.braking = false;
    this.wrongTicks = 0;
    this.lastTick = this.state.max_ticks;
    /** @type {number | null} */
    this.missedAtMs = null;
    effects.restart();
  }

  /** @param {number} progress */
  poseAfter(progress) {
    const { x, y, heading } = this.state;
    return { x, y, heading, progress: this.road.follow(progress, this.state) };
  }

  get wrongWay() {
    return this.wrongTicks > WRONG_WAY_TICKS;
  }

  get outOfTime() {
    return this.state.time_ms === null && this.state.tick >= this.state.max_ticks;
  }

  get limitMinutes() {
    return this.state.max_ticks / TICKS_PER_SECOND / 60;
  }

  /** The driver sees the truck cross the line before the result covers it. @param {number} nowMs */
  isCardDue(nowMs) {
    return nowMs - this.goMs > (this.state.time_ms ?? Infinity) + CARD_DELAY_MS;
  }

  /** Runs every tick that has ended by `nowMs`. @param {number} nowMs @param {Held} held */
  advance(nowMs, held) {
    const { state } = this;
    while (state.tick < this.lastTick && (state.tick + 1) * TICK_MS <= nowMs - this.goMs) {
      const finished = state.time_ms !== null;
      const { steer, buttons } = finished ? { steer: 0, buttons: 0 } : held;
      step(state, steer, buttons);
      if (!finished && state.time_ms !== null) this.lastTick = state.tick + ROLL_OUT_TICKS;
      this.before = this.pose;
      this.pose = this.poseAfter(this.pose.progress);
      this.braking = (buttons & BRAKE) !== 0;
      const astray = Math.abs(turn(state.heading, this.road.at(this.pose.progress).heading)) > WRONG_WAY_RADIANS;
      this.wrongTicks = astray ? this.wrongTicks + 1 : 0;
      this.missedAtMs = state.missed_checkpoint ? (this.missedAtMs ?? state.tick * TICK_MS) : null;
      this.effects.tick(state, this.pose.progress, this.braking);
    }
  }

  /** The lap time that is drawn: a tick ago, so that it lies between two known poses. @param {number} nowMs */
  drawnMs(nowMs) {
    return nowMs - this.goMs - TICK_MS;
  }

  /** @param {number} nowMs */
  truckAt(nowMs) {
    const { before, pose, state } = this;
    const share = Math.max(-1, Math.min(this.drawnMs(nowMs) / TICK_MS - (state.tick - 1), 1));
    return {
      ...blend(before, pose, share),
      progress: pose.progress,
      colour: MY_COLOUR,
      speed: state.speed,
      wheel: state.wheel,
      boosting: state.boosting,
      braking: this.braking,
    };
  }
}
