// The instruments over the track: countdown, timer, laps, split, position, nitro and warnings.

/** @import { Race } from "./race.js" */
import { clock } from "../clock.js";
import { showLapTimes } from "./laps.js";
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

/** @param {Race} race @param {number} lapMs @param {string} advice */
function warningOf(race, lapMs, advice) {
  if (race.state.time_ms !== null) return "";
  if (lapMs - (race.missedAtMs ?? -Infinity) < NEWS_SHOWN_MS) return `Missed checkpoint: ${advice}`;
  return race.wrongWay ? "Wrong way" : "";
}

/** @param {Race | null} race @param {number} nowMs @param {string} advice what to do about a missed checkpoint */
export function showWarning(race, nowMs, advice) {
  const warning = race && warningOf(race, nowMs - race.goMs, advice);
  write("warning", warning || (nowMs < news.untilMs ? news.text : ""), !warning && news.calm ? "calm" : "");
}

/** @param {number} lapMs negative before the start @param {number} beatMs */
export function showCountdown(lapMs, beatMs) {
  const beats = Math.ceil(-lapMs / beatMs);
  write("countdown", beats > 3 || lapMs > GO_SHOWN_MS ? "" : beats > 0 ? String(beats) : "Go!");
}

/** All start from one spot, so at first nobody leads. @param {number} lapMs @param {number} rank @param {number} total */
export function showPosition(lapMs, rank, total) {
  write("position", total > 1 && lapMs > 1000 ? place(rank, total) : "");
}

/** @param {Race} race @param {number} lapMs @param {number[] | undefined} bestSplits */
export function showInstruments(race, lapMs, bestSplits) {
  const { state } = race;
  write("timer", clock(state.time_ms ?? Math.max(0, Math.floor(lapMs))));

  const [passed, checkpoints] = [state.splits_ms.length, race.road.gates.length - 1];
  const passedThisLap = passed - (state.lap - 1) * (checkpoints + 1);
  write("gates", `Checkpoint ${Math.min(passedThisLap, checkpoints)}/${checkpoints}`);
  if (state.laps > 1) {
    write("lap", `Lap ${state.lap}/${state.laps}`);
    showLapTimes("lap-times", state.lap_times_ms);
  }

  const splitMs = state.splits_ms.at(-1) ?? -Infinity;
  const bestMs = bestSplits?.[passed - 1];
  if (lapMs - splitMs > SPLIT_SHOWN_MS || state.time_ms !== null) write("split", "");
  else if (bestMs === undefined) write("split", clock(splitMs));
  else write("split", gap(splitMs - bestMs), splitMs <= bestMs ? "ahead" : "behind");

  const nitro = /** @type {HTMLProgressElement} */ (part("nitro"));
  nitro.value = state.nitro;
  nitro.classList.toggle("burning", state.boosting);
}
