// The instruments over the track: countdown, timer, split, position, nitro and warnings.

/** @import { Truck } from "../scene/trucks.js" */
/** @import { Race } from "./race.js" */
import { clock } from "../clock.js";
import { part, write } from "./page.js";
import { gap, place } from "./wording.js";

const GO_SHOWN_MS = 600;
const SPLIT_SHOWN_MS = 2500;
const NEWS_SHOWN_MS = 4000;

let news = { text: "", untilMs: 0, calm: false };

/** Shows a line for a few seconds. @param {string} text */
export function announce(text, calm = false) {
  news = { text, untilMs: performance.now() + NEWS_SHOWN_MS, calm };
}

/** @param {Race} race @param {number} lapMs */
function warningOf(race, lapMs) {
  if (race.state.time_ms !== null) return "";
  if (lapMs - (race.missedAtMs ?? -Infinity) < NEWS_SHOWN_MS) return "Missed checkpoint: go round, or restart";
  return race.wrongWay ? "Wrong way" : "";
}

/** @param {Race} race @param {number} nowMs */
export function showWarning(race, nowMs) {
  const warning = warningOf(race, nowMs - race.goMs);
  write("warning", warning || (nowMs < news.untilMs ? news.text : ""), !warning && news.calm ? "calm" : "");
}

/** @param {number} lapMs negative before the start @param {number} beatMs */
export function showCountdown(lapMs, beatMs) {
  const beats = Math.ceil(-lapMs / beatMs);
  write("countdown", beats > 3 || lapMs > GO_SHOWN_MS ? "" : beats > 0 ? String(beats) : "Go!");
}

/** @param {Race} race @param {number} lapMs @param {Truck[]} ghosts @param {number[] | undefined} bestSplits */
export function showInstruments(race, lapMs, ghosts, bestSplits) {
  const { state } = race;
  write("timer", clock(state.time_ms ?? Math.max(0, Math.floor(lapMs))));

  const [passed, checkpoints] = [state.splits_ms.length, race.road.gates.length - 1];
  write("gates", `Checkpoint ${Math.min(passed, checkpoints)}/${checkpoints}`);
  const ahead = ghosts.filter((ghost) => ghost.progress > race.pose.progress).length;
  if (state.time_ms === null)
    write("position", ghosts.length && lapMs > 1000 ? place(ahead + 1, ghosts.length + 1) : "");

  const splitMs = state.splits_ms.at(-1) ?? -Infinity;
  const bestMs = bestSplits?.[passed - 1];
  if (lapMs - splitMs > SPLIT_SHOWN_MS || state.time_ms !== null) write("split", "");
  else if (bestMs === undefined) write("split", clock(splitMs));
  else write("split", gap(splitMs - bestMs), splitMs <= bestMs ? "ahead" : "behind");

  const nitro = /** @type {HTMLProgressElement} */ (part("nitro"));
  nitro.value = state.nitro;
  nitro.classList.toggle("burning", state.boosting);
}
