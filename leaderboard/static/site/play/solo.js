// Racing alone against ghosts, from card to race to card.

/** @import { Attempt } from "../../client/rally.js" */
/** @import { Kit } from "./main.js" */
import { client } from "../session.js";
import { checkRoom, isClosed } from "./closing.js";
import { announce, showCountdown, showInstruments, showPosition, showWarning } from "./hud.js";
import { enter, event, game, write } from "./page.js";
import { Race } from "./race.js";

const FIRST_BEAT_MS = 600;
const RESTART_BEAT_MS = 300;

export class Solo {
  /** @type {Attempt | null} */
  attempt = null;
  beatMs = 0;
  finished = false;

  /** @param {Kit} kit */
  constructor(kit) {
    this.kit = kit;
    this.race = this.lineUp(Infinity);
  }

  /** @param {number} goMs */
  lineUp(goMs) {
    const { track, stage, poster } = this.kit;
    this.finished = false;
    poster.shown = null;
    return new Race(track, stage.road, stage.effects, goMs);
  }

  /** Back to the grid. */
  stop(why = "") {
    this.race = this.lineUp(Infinity);
    write("stopped", why, "problem");
    enter(isClosed() ? "closed" : "ready");
  }

  restart() {
    if (isClosed()) return this.stop();
    this.beatMs = this.beatMs ? RESTART_BEAT_MS : FIRST_BEAT_MS;
    this.race = this.lineUp(performance.now() + 3 * this.beatMs);
    this.kit.field.loadNewRivals();
    enter("racing");
    if (!event.ranked) return;
    const { race } = this;
    const isUnderWay = () => race === this.race && !this.finished;
    this.attempt = client.attempt(event.board);
    this.attempt.ticket.then((ticket) => {
      if (!ticket && event.needsTicket && isUnderWay()) announce("No ticket: this lap will not count. Restart");
    });
    if (event.room) checkRoom().then(() => isClosed() && isUnderWay() && this.stop());
  }

  /** There is no pause: a lap is driven in one piece, and a hidden tab cannot be steered. */
  hide() {
    if (game.dataset.phase !== "racing") return;
    this.advance(performance.now());
    if (!this.finished) this.stop("That attempt ended when you left the page.");
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    const { race, attempt } = this;
    const { controls, poster } = this.kit;
    race.advance(nowMs, controls.read());
    if (race.outOfTime) this.stop(`Out of time: this race may take ${race.limitMinutes} minutes at most.`);
    if (race.state.time_ms === null) return;
    if (!this.finished) poster.finish(race.state, attempt);
    this.finished = true;
    if (game.dataset.phase === "racing" && race.isCardDue(nowMs)) poster.showCard();
  }

  /** @param {number} nowMs */
  draw(nowMs) {
    const { stage, field } = this.kit;
    if (game.dataset.phase === "ready" && isClosed()) this.stop();
    const { race } = this;
    const racing = game.dataset.phase === "racing";
    if (!racing) field.loadNewRivals();
    const ghosts = racing ? field.trucksAt(race.drawnMs(nowMs)) : [];
    stage.draw(nowMs, race.truckAt(nowMs), ghosts, race.state.splits_ms.length);
    const lapMs = nowMs - race.goMs;
    showCountdown(lapMs, this.beatMs || FIRST_BEAT_MS);
    showInstruments(race, lapMs, field.best?.splits_ms);
    const ahead = ghosts.filter((ghost) => ghost.progress > race.pose.progress).length;
    if (race.state.time_ms === null) showPosition(lapMs, ahead + 1, ghosts.length + 1);
    showWarning(race, nowMs, "go round, or restart");
  }
}
