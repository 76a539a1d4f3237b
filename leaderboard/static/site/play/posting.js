// Takes a finished lap to its verdict: asks for a name if need be, joins the room, and sends it.

/** @import { Attempt, Run } from "../../client/rally.js" */
/** @import { Field } from "./field.js" */
/** @import { Outcome } from "./result.js" */
import { RallyError } from "../../client/rally.js";
import { sleep } from "../../client/source/requests.js";
import { clock } from "../clock.js";
import { markVisitor } from "../pages/visitor.js";
import { client, needPlayer, retries } from "../session.js";
import { keepBest } from "./bests.js";
import { announce } from "./hud.js";
import { event, part } from "./page.js";
import { Recent } from "./recent.js";
import { showOutcome, showStatus, showTime } from "./result.js";
import { place } from "./wording.js";

/** @typedef {{inputs: Run[], time_ms: number, attempt: Attempt | null, formerBestMs?: number}} Lap */

const JOIN_AGAIN_MS = 2000;
const JOIN_TRIES = 10;
const POST_BUTTONS = ["post-early", "post"]; // on the card before a race, and on the one after

/** By board, the lap that waits for a name. @type {Recent<{inputs: Run[], time_ms: number, ticket: string | null} | null>} */
const waiting = new Recent("rally.nameless");

export class Poster {
  /** The lap on the result card. @type {Lap | null} */
  shown = null;
  /** The fastest lap that waits for a name. @type {Lap | null} */
  nameless = null;
  asked = false;
  joined = !event.room;

  /** @param {Field} field @param {() => void} showResult */
  constructor(field, showResult) {
    this.field = field;
    this.showResult = showResult;
    for (const id of POST_BUTTONS) part(id).addEventListener("click", () => this.askForName());
    const left = event.ranked && waiting.get(event.board);
    if (left) this.offer({ ...left, attempt: client.attempt(event.board, left.ticket) });
    retries.addEventListener("retry", () => {
      if (this.shown && part("verdict").className === "")
        showStatus("No answer yet. Your lap is kept, and will be sent again.");
    });
    client.resumed.then((results) => {
      const [lap] = results.filter((each) => each.status === "fulfilled" && each.value.status === "verified");
      if (!lap) return;
      announce("A lap from your last visit is now posted", true);
      field.refresh();
    });
  }

  /** @param {Lap} lap */
  finish(lap) {
    this.shown = lap;
    lap.formerBestMs = this.field.best?.time_ms;
    showTime(lap.time_ms, lap.formerBestMs);
    this.field.noteLap(lap.inputs, lap.time_ms);
    if (event.ranked && !client.player) this.hold(lap);
    else this.post(lap);
  }

  /** @param {Lap} lap */
  hold(lap) {
    showStatus("Not posted yet: a time needs a name.", "behind");
    part("post-row").hidden = false;
    if (this.nameless && this.nameless.time_ms <= lap.time_ms) return;
    this.offer(lap);
    const { inputs, time_ms } = lap;
    lap.attempt?.ticket.then((ticket) => lap === this.nameless && waiting.set(event.board, { inputs, time_ms, ticket }));
  }

  /** @param {Lap | null} lap */
  offer(lap) {
    this.nameless = lap;
    part("post-early").hidden = !lap;
    if (!lap) waiting.set(event.board, null);
    else for (const id of POST_BUTTONS) part(id).textContent = `Post my ${clock(lap.time_ms)}`;
  }

  /** Once a visit. After a refusal, the card's button is enough. */
  offerName() {
    if (this.nameless && !this.asked && !client.player) this.askForName();
  }

  async askForName() {
    const lap = this.nameless;
    if (!lap) return;
    this.asked = true;
    const player = await needPlayer(`You drove ${clock(lap.time_ms)}. Put it on the board: no email, no password.`);
    if (!player || lap !== this.nameless) return;
    markVisitor();
    this.field.noteLap(lap.inputs, lap.time_ms); // It may be from an earlier visit.
    if (lap.time_ms === this.field.best?.time_ms) keepBest(this.field.track, lap.inputs);
    this.shown = lap;
    this.offer(null);
    showTime(lap.time_ms, lap.formerBestMs);
    this.showResult();
    await this.post(lap);
  }

  /** Throws if the room refuses. Without an answer, the next call tries again. */
  async join() {
    if (this.joined || !client.player) return;
    try {
      await client.request("POST", `rooms/${event.room}/players`);
      this.joined = true;
    } catch (error) {
      // Any other cause passes, or refuses the lap too.
      if (error instanceof RallyError && ["room_full", "removed_from_room"].includes(error.code)) throw error;
    }
  }

  /** @param {Lap} lap @returns {Promise<Outcome>} */
  async judge({ inputs, time_ms, attempt }) {
    if (!attempt) return client.request("POST", `tracks/${event.track}/practice`, { inputs, time_ms });
    for (let tries = 1; ; tries++) {
      await this.join();
      try {
        return await attempt.submit({ inputs, time_ms });
      } catch (error) {
        if (!(error instanceof RallyError && error.code === "not_a_member") || tries > JOIN_TRIES) throw error;
        this.joined = false;
        await sleep(tries * JOIN_AGAIN_MS);
      }
    }
  }

  /** @param {Lap} lap */
  async post(lap) {
    showStatus("Replaying your lap\u2026");
    this.field.unjudged++;
    try {
      const outcome = await this.judge(lap);
      const { status, rank, total } = outcome;
      if (lap === this.shown) showOutcome(outcome, this.field);
      else announce(`${clock(lap.time_ms)} ${status}${rank && total ? `: ${place(rank, total)}` : ""}`, true);
    } catch (error) {
      const { message, code } = /** @type {RallyError} */ (error);
      if (lap !== this.shown) announce(`Your last lap was not taken. ${message}`);
      else if (code === "unauthenticated") this.hold(lap);
      else showStatus(`${event.ranked ? "Not posted" : "Not checked"}. ${message}`, "behind");
    }
    this.field.unjudged--;
    await this.field.refresh();
  }
}
