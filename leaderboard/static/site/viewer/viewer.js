// The replay viewer. templates/pages/viewer.html says how to use it.

import { send } from "../../client/source/requests.js";
import { clock } from "../clock.js";
import { Plot } from "./plots.js";
import { openStage } from "./stage.js";
import { Timeline } from "./timeline.js";

const LONGEST_FRAME_MS = 250;
const KEY_STEPS_MS = new Map([
  ["ArrowLeft", -250],
  ["ArrowRight", 250],
]);

/** @param {string | undefined} url */
const read = (url) => send("GET", String(url));

/** @param {HTMLElement} root @param {(name: string) => any} part */
async function view(root, part) {
  const [track, trace] = await Promise.all([read(root.dataset.track), read(root.dataset.ghost)]);
  const canvas = /** @type {HTMLCanvasElement} */ (root.querySelector("canvas"));
  const lap = new Timeline(trace, track);
  const stage = await openStage(canvas, track, lap);
  const [lapColour, rivalColour] = ["lap", "rival"].map((name) => getComputedStyle(root).getPropertyValue(`--viewer-${name}`));
  const [speed, gain] = ["speed", "gain"].map(
    (name) => new Plot(part(name), lap.distance, (distance) => seek(lap.msAt(distance))),
  );
  /** @type {Timeline | null} */
  let rival = null;
  let ms = 0;
  let frame = 0;

  function draw() {
    const distance = lap.distanceAt(ms);
    const truck = { ...stage.poseOf(lap, ms), colour: lapColour };
    const others = rival ? [{ ...stage.poseOf(rival, ms), colour: rivalColour, ghost: true }] : [];
    stage.draw(part("whole").checked ? null : truck, [...others, truck]);
    speed.point(distance);
    gain.point(distance);
    const shown = clock(Math.round(ms));
    part("clock").textContent = shown;
    part("scrub").value = ms;
    part("scrub").setAttribute("aria-valuetext", shown);
    const leadMs = rival && distance > 0 ? lap.leadMs(rival, distance) : null;
    part("lead").className = leadMs !== null && leadMs < 0 ? "behind" : "ahead";
    part("lead").textContent =
      leadMs === null ? "" : `${(Math.abs(leadMs) / 1000).toFixed(2)} s ${part("lead").className}`;
  }

  function pause() {
    cancelAnimationFrame(frame);
    frame = 0;
    part("play").textContent = "Play";
  }

  function play() {
    if (ms >= lap.endMs) ms = 0;
    let last = performance.now();
    part("play").textContent = "Pause";
    frame = requestAnimationFrame(function advance() {
      const now = performance.now();
      ms = Math.min(ms + Math.min(now - last, LONGEST_FRAME_MS) * part("rate").value, lap.endMs);
      last = now;
      draw();
      if (ms < lap.endMs) frame = requestAnimationFrame(advance);
      else pause();
    });
  }

  /** @param {number} toMs */
  function seek(toMs) {
    pause();
    ms = Math.min(Math.max(toMs, 0), lap.endMs);
    draw();
  }

  async function chooseRival() {
    const url = part("rival").value;
    let [chosen, problem] = [/** @type {Timeline | null} */ (null), ""];
    try {
      if (url) chosen = new Timeline(await read(url), track);
    } catch (error) {
      problem = `That lap could not be loaded. ${/** @type {Error} */ (error).message}`;
    }
    if (url !== part("rival").value) return; // Another was chosen meanwhile.
    rival = chosen;
    stage.showRival(rival);
    part("problem").textContent = problem;
    speed.showSpeeds(lap, rival);
    gain.showLead(lap, rival);
    const detail = { label: part("rival").selectedOptions[0].text, splitsMs: rival?.splitsMs };
    root.dispatchEvent(new CustomEvent("rivalchange", { bubbles: true, detail }));
    draw();
  }

  part("scrub").max = Math.ceil(lap.endMs);
  part("scrub").addEventListener("input", () => seek(part("scrub").valueAsNumber));
  part("scrub").addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    const stepMs = KEY_STEPS_MS.get(event.key);
    if (!stepMs) return;
    event.preventDefault();
    seek(ms + stepMs);
  });
  part("play").addEventListener("click", () => (frame ? pause() : play()));
  part("whole").addEventListener("change", draw);
  part("rival").addEventListener("change", chooseRival);
  new ResizeObserver(draw).observe(canvas);
  await chooseRival();
  part("play").disabled = part("scrub").disabled = false;
  root.dataset.ready = "";
}

for (const root of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".viewer"))) {
  /** @type {(name: string) => any} */
  const part = (name) => root.querySelector(`[data-part=${name}]`);
  view(root, part).catch((error) => {
    part("problem").textContent = `The lap could not be loaded. ${error.message}`;
  });
}
