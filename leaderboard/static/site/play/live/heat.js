// A heat on screen. A racer drives it on the shared clock, and anyone else follows one of the trucks.

/** @import { Heat, LiveEvents, LiveRoom } from "../../../client/rally.js" */
/** @import { Kit } from "../main.js" */
import { clock, TICK_MS } from "../../clock.js";
import { client } from "../../session.js";
import { announce, showCountdown, showInstruments, showPosition, showWarning } from "../hud.js";
import { game, write } from "../page.js";
import { Race } from "../race.js";
import { showOrder } from "./order.js";
import { isDriving, Racers } from "./racers.js";

const BEAT_MS = 1000;
const ORDER_EVERY_MS = 250;
const LEADER_EVERY_MS = 5000;
const HANDS_OFF = { steer: 0, buttons: 0 };

export class HeatView {
  /** This page's own race. Null for a watcher. @type {Race | null} */
  race = null;
  finished = false;
  /** The racer whom a watcher's camera follows, and until when it keeps to them. */
  followed = { id: 0, untilMs: -Infinity };
  orderAtMs = -Infinity;

  /** @param {Kit} kit @param {LiveRoom} live @param {Heat} heat */
  constructor(kit, live, heat) {
    const { track, stage } = kit;
    this.kit = kit;
    this.live = live;
    this.heat = heat;
    this.me = client.player?.id ?? 0;
    this.racers = new Racers(heat, track, stage.road);
    if (heat.attempt) this.race = new Race(track, stage.road, stage.effects, heat.startsAtMs);
    /** What the camera shows while there is no truck. */
    this.lastSeen = { ...stage.road.at(0), progress: 0, speed: 0, colour: "transparent" };
  }

  get isDriving() {
    return this.race !== null && !this.finished;
  }

  /** Whether any control has been touched. The same player's other tab may be the one that drives. */
  get hasMoved() {
    return Boolean(this.race?.state.inputs.some(([, , buttons]) => buttons));
  }

  /** @param {number} nowMs */
  tickAt(nowMs) {
    return (nowMs - (this.race?.goMs ?? this.heat.startsAtMs)) / TICK_MS;
  }

  /** @param {LiveEvents["poses"]} poses */
  notePoses(poses) {
    const nowTick = this.tickAt(performance.now());
    for (const pose of poses) {
      if (pose.player !== this.me || !this.hasMoved) this.racers.notePose(pose.player, pose, nowTick);
    }
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    const { race, heat } = this;
    const { controls, poster, stage } = this.kit;
    if (!race) return;
    if (nowMs < race.goMs) race.goMs = heat.startsAtMs;
    race.advance(nowMs, document.hidden ? HANDS_OFF : controls.read());
    if (this.hasMoved) {
      this.live.pose({ ...race.state, height: stage.road.at(race.pose.progress).height });
      this.racers.notePose(this.me, race.state, race.state.tick);
    }
    if (race.state.time_ms === null) return;
    if (!this.finished) poster.finish(race.state, heat.attempt, { inHeat: true });
    this.finished = true;
    if (game.dataset.phase === "racing" && race.isCardDue(nowMs)) poster.showCard();
  }

  /** Follows the racer who is this many places behind the one on screen. @param {number} places */
  followNext(places) {
    const driving = this.racers.inOrder(this.tickAt(performance.now())).filter(isDriving);
    const index = driving.findIndex(({ id }) => id === this.followed.id) + places;
    const next = driving.at(index % driving.length);
    if (next) [this.followed, this.orderAtMs] = [{ id: next.id, untilMs: Infinity }, -Infinity];
  }

  /** @param {number} nowMs */
  draw(nowMs) {
    const { stage, field } = this.kit;
    const nowTick = this.tickAt(nowMs);
    const lapMs = nowTick * TICK_MS;
    const mine = game.dataset.phase === "watching" ? null : this.race;
    if (nowMs >= this.orderAtMs + ORDER_EVERY_MS) this.showOrder(nowMs, mine !== null);
    const trucks = this.racers.trucksAt(nowTick, mine ? this.me : undefined);
    if (mine) {
      stage.draw(nowMs, mine.truckAt(nowMs), trucks, mine.state.splits_ms.length);
      showInstruments(mine, lapMs, field.best?.splits_ms);
    } else {
      const followed = trucks.find(({ id }) => id === this.followed.id);
      this.lastSeen = followed ?? this.lastSeen;
      const others = trucks.filter((truck) => truck !== followed);
      stage.draw(nowMs, this.lastSeen, others);
      write("timer", clock(Math.max(0, Math.floor(lapMs))));
    }
    showCountdown(lapMs, BEAT_MS);
    showWarning(mine, nowMs, "go round");
  }

  /** @param {number} nowMs @param {boolean} isMine whether the camera is on the player's own truck */
  showOrder(nowMs, isMine) {
    const nowTick = this.tickAt(nowMs);
    const order = this.racers.inOrder(nowTick);
    const driving = order.filter(isDriving);
    const keeps = nowMs < this.followed.untilMs && driving.some(({ id }) => id === this.followed.id);
    if (!keeps && driving.length) this.followed = { id: driving[0].id, untilMs: nowMs + LEADER_EVERY_MS };
    const index = order.findIndex(({ id }) => id === (isMine ? this.me : this.followed.id));
    this.orderAtMs = nowMs;
    showOrder(order, index);
    if (index >= 0) showPosition(nowTick * TICK_MS, index + 1, order.length);
  }

  /** The heat has gone on without this player, whose lap can still count. */
  noteEnd() {
    if (this.isDriving) announce("The heat is over. Finish for the room\u2019s ranking", true);
  }
}
