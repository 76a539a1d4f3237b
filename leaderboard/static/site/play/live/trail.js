// Where one racer has been, from poses that come ten a second, late and unevenly.
//
// The truck is drawn a little in the past, between two known poses. How far in the past follows that racer's delay.
// Beside the player's own truck it is then carried along the road to the present, or each racer would seem to lead.

/** @import { LivePose } from "../../../client/rally.js" */
/** @import { Road } from "../../scene/road.js" */
import { TICKS_PER_SECOND } from "../../../client/rally.js";
import { blend } from "../../scene/road.js";

/** @typedef {{tick: number, x: number, y: number, heading: number, progress: number}} Sample */

const KEPT_TICKS = 4 * TICKS_PER_SECOND;
/** After a longer silence the truck is put in its new place, where gliding there would cross the grass. */
const GAP_TICKS = TICKS_PER_SECOND;
const STALE_TICKS = 3 * TICKS_PER_SECOND;
const LAG_TICKS = { first: 15, spare: 2, most: 90 };
const LAG_KEPT_PER_POSE = 0.98;
const EASING_TICKS = 40;
const CARRYING_TICKS = { easing: 15, paceOver: 18, most: 45 };
const STANDING_UNITS = 60;
/** Further from the middle of the road than the widest one reaches. */
const OFF_ROAD_UNITS = 450;

/** @param {{x: number, y: number}} a @param {{x: number, y: number}} b */
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export class Trail {
  lagTicks = LAG_TICKS.first;
  /** The tick that is drawn, and the heat's tick when it was. */
  shownTick = -Infinity;
  shownAtTick = 0;
  /** How far along the road it has probably come since the tick that is drawn. */
  carried = 0;

  /** @param {Road} road @param {LivePose} onGrid */
  constructor(road, { x, y, heading }) {
    this.road = road;
    /** Oldest first. @type {Sample[]} */
    this.samples = [{ tick: 0, x, y, heading, progress: road.follow(0, { x, y }) }];
  }

  get newest() {
    return this.samples[this.samples.length - 1];
  }

  /** Progress in a tick, on average. It is known only some way into the heat. */
  get pace() {
    return this.newest.tick > KEPT_TICKS ? this.newest.progress / this.newest.tick : null;
  }

  /** @param {number} nowTick */
  isStale(nowTick) {
    return nowTick - this.newest.tick > STALE_TICKS;
  }

  /** @param {LivePose} pose @param {number} nowTick @param {number} fieldPace tells which lap an unseen truck is on */
  add({ tick, x, y, heading }, nowTick, fieldPace) {
    const last = this.newest;
    if (tick <= last.tick) return;
    const isNext = tick - last.tick <= GAP_TICKS;
    let progress = this.road.follow(last.progress, { x, y });
    const isLost = !isNext && apart(last, { x, y }) > STANDING_UNITS;
    if (isLost || apart(this.road.at(progress), { x, y }) > OFF_ROAD_UNITS) {
      progress = this.road.locate({ x, y, heading }, last.progress + (tick - last.tick) * (this.pace ?? fieldPace));
    }
    if (isNext) {
      const needed = nowTick - last.tick + LAG_TICKS.spare;
      this.lagTicks = Math.min(Math.max(needed, this.lagTicks * LAG_KEPT_PER_POSE), LAG_TICKS.most);
    }
    const kept = isNext ? this.samples.filter((sample) => sample.tick > tick - KEPT_TICKS) : [];
    this.samples = [...kept, { tick, x, y, heading, progress }];
  }

  /** It waits at the oldest pose before that, and at the newest after. @param {number} tick */
  at(tick) {
    const index = this.samples.findLastIndex((sample) => sample.tick <= tick);
    const from = this.samples[Math.max(index, 0)];
    const to = this.samples[index + 1] ?? from;
    const ticks = to.tick - from.tick || Infinity;
    const share = (tick - from.tick) / ticks;
    return {
      ...blend(from, to, share),
      progress: from.progress + share * (to.progress - from.progress),
      speed: (apart(from, to) / ticks) * TICKS_PER_SECOND,
    };
  }

  /**
   * The place to draw in this frame. A change of delay bends the truck's clock, so that it never jumps.
   * @param {number} nowTick @param {boolean} inThePresent
   */
  show(nowTick, inThePresent) {
    const elapsed = Math.max(0, nowTick - this.shownAtTick);
    const wanted = Math.min(nowTick - this.lagTicks, this.newest.tick);
    const behind = wanted - (this.shownTick + elapsed);
    const rate = 1 + Math.max(-0.5, Math.min(behind / EASING_TICKS, 0.5));
    this.shownTick = behind > 2 * GAP_TICKS ? wanted : Math.min(this.shownTick + elapsed * rate, this.newest.tick);
    this.shownAtTick = nowTick;
    const truck = this.at(this.shownTick);
    const { easing, paceOver, most } = CARRYING_TICKS;
    const pace = (this.newest.progress - this.at(this.newest.tick - paceOver).progress) / paceOver;
    const distance = pace * Math.max(0, Math.min(nowTick - this.shownTick, most));
    this.carried += (distance - this.carried) * (1 - Math.exp(-elapsed / easing));
    return inThePresent ? this.road.carry(truck, this.carried) : truck;
  }
}
