// The game: it loads the board's module from Rally, steps it by the clock, and sends each finished lap.

/** @import { Attempt, ModuleTrack } from "rally" */
/** @import { Ghost } from "./board.js" */
import { connect } from "rally";
import { fetchGhosts, post, showPosting, showRanking } from "./board.js";
import { readControls, startPressed } from "./controls.js";
import { find, seconds } from "./dom.js";
import { readKart, readRoad } from "./memory.js";
import { Scene } from "./scene.js";

const COUNTDOWN_MS = 1800;

const rally = connect(new URL("..", import.meta.resolve("rally")));
showPosting(rally);

const currentBoard = async () => (await rally.event("kart")).boards[0];
const board = await currentBoard();
/** @type {ModuleTrack} */
const track = await rally.track((await rally.board(board)).track ?? "");
const { start, step } = await rally.ruleset(track);

let state = start(track);
let before = readKart(state);
/** @type {{attempt: Attempt, startsAtMs: number} | null} */
let race = null;
/** @type {Ghost[]} */
let ghosts = [];
const scene = new Scene(/** @type {HTMLCanvasElement} */ (find("canvas")), readRoad(state));

function begin() {
  state = start(track);
  before = readKart(state);
  race = { attempt: rally.attempt(board), startsAtMs: performance.now() + COUNTDOWN_MS };
  fetchGhosts(rally, board).then((found) => {
    ghosts = found.length ? found : ghosts;
  });
  // A tab that has outlived its round loads the next, which may have another module.
  currentBoard().then(
    (current) => current !== board && location.reload(),
    () => {},
  );
  for (const report of rally.reports) rally.dismiss(report);
  find("#restart").blur(); // Or Space would press it.
  document.body.classList.add("racing");
}

/** @param {string} result */
function end(result) {
  race = null;
  find("#result").textContent = result;
  find("#race").textContent = "Race again";
  find("#banner").textContent = "";
  document.body.classList.remove("racing");
}

/** How far ahead of the fastest ghost the kart was at its last checkpoint, or behind it. */
function splitWording() {
  const count = state.splits_ms.length;
  const bestMs = Math.min(...ghosts.map(({ trace }) => trace.splits_ms?.[count - 1] ?? Infinity));
  const gapMs = state.splits_ms[count - 1] - bestMs;
  return Number.isFinite(gapMs) ? `${gapMs < 0 ? "−" : "+"}${seconds(Math.abs(gapMs))}` : "";
}

/** Ticks follow the clock, and not the frames. Returns how far it is into the next. @param {NonNullable<typeof race>} running @param {number} nowMs */
function advance({ attempt, startsAtMs }, nowMs) {
  const due = Math.max(0, ((nowMs - startsAtMs) * state.tick_rate) / 1000);
  const controls = readControls();
  while (state.tick + 1 <= due && !state.time_ms && !state.reason) {
    before = readKart(state);
    step(state, ...controls);
  }
  const count = Math.min(3, Math.ceil((3 * (startsAtMs - nowMs)) / COUNTDOWN_MS));
  find("#banner").textContent = count > 0 ? String(count) : count === 0 ? "Go!" : "";
  find("#clock").textContent = (state.tick / state.tick_rate).toFixed(2);
  find("#split").textContent = splitWording();
  if (state.time_ms) {
    post(attempt, state);
    end(`You finished in ${seconds(state.time_ms)}`);
  } else if (state.reason) {
    end(state.reason === "void" ? "Wrong way!" : "That lap is over.");
  }
  return due % 1;
}

/** @param {number} nowMs */
function frame(nowMs) {
  requestAnimationFrame(frame);
  if (startPressed()) begin();
  const share = race ? advance(race, nowMs) : 1;
  const kart = readKart(state);
  for (const key of /** @type {const} */ (["x", "y", "height", "heading", "ground"])) {
    kart[key] = before[key] + share * (kart[key] - before[key]);
  }
  scene.draw(kart, race ? ghosts : [], Math.max(0, state.tick - 1 + share));
}

find("#race").onclick = begin;
find("#restart").onclick = begin;
addEventListener("keydown", ({ code, target, repeat, ctrlKey, metaKey }) => {
  if (code === "KeyR" && !(repeat || ctrlKey || metaKey || target instanceof HTMLInputElement)) begin();
});
document.addEventListener("visibilitychange", () => race && end("A race cannot pause."));
find("#result").textContent = "One lap, two jumps.";
showRanking(rally, board);
requestAnimationFrame(frame);
