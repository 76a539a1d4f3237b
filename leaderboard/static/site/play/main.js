// The play page: loads the track, then goes from card to race to card.
//
// data-phase on #game is "loading", "ready", "racing" (the countdown too), "finished" or "closed".

/** @import { Attempt, Track } from "../../client/rally.js" */
/** @import { Scene } from "../scene/scene.js" */
import "../pages/visitor.js";
import { showStoredPlayer } from "../identity.js";
import { Camera } from "../scene/camera.js";
import { Effects } from "../scene/effects.js";
import { openScene } from "../scene/scene.js";
import { client, onVisitor, restored, visitor } from "../session.js";
import { onPress } from "./buttons.js";
import { checkRoom, isClosed, noteRefusal } from "./closing.js";
import { Controls } from "./controls.js";
import { Field } from "./field.js";
import { announce, showCountdown, showInstruments, showWarning } from "./hud.js";
import { showNotices, showTargets } from "./intro.js";
import { openMinimap } from "./minimap.js";
import { event, game, part, showCard, write } from "./page.js";
import { Poster } from "./posting.js";
import { Race } from "./race.js";

const MY_COLOUR = "#ff6a2b";
const FIRST_BEAT_MS = 600;
const RESTART_BEAT_MS = 300;
const CARD_DELAY_MS = 700;
const NAME_AFTER_REST_MS = 600;

/** @param {Track} track @param {Scene} scene */
function run(track, scene) {
  const [effects, camera] = [new Effects(), new Camera()];
  const drawMinimap = openMinimap(part("minimap"), scene.road);
  const field = new Field(track, scene.road, () => showTargets(field));
  const poster = new Poster(field, { showResult: () => enter("finished"), refused: noteRefusal });
  const controls = new Controls({ beforeChange: () => advance(performance.now()), restart, confirm, toggleGhosts });
  let race = new Race(track, scene.road, effects, Infinity);
  /** @type {Attempt | null} */
  let attempt = null;
  let beatMs = 0;
  let lastFrameMs = performance.now();
  let finished = false;

  /** @param {"ready" | "racing" | "finished" | "closed"} phase */
  function enter(phase) {
    game.dataset.phase = phase;
    showCard(/** @type {const} */ ({ ready: "intro", racing: null, finished: "result", closed: "closed" })[phase]);
    if (phase !== "finished") return;
    part("result").focus();
    queueMicrotask(() => poster.followOutbox()); // A verdict that came before the card has now been shown.
  }

  /** Back to the grid. @param {"ready" | "closed"} phase */
  function stop(phase, why = "") {
    race = new Race(track, scene.road, effects, Infinity);
    finished = false;
    poster.shown = null;
    write("stopped", why, "problem");
    enter(phase);
    (phase === "ready" ? part("start") : part("closed").querySelector("a"))?.focus();
  }

  function restart() {
    if (isClosed()) return stop("closed");
    beatMs = beatMs ? RESTART_BEAT_MS : FIRST_BEAT_MS;
    race = new Race(track, scene.road, effects, performance.now() + 3 * beatMs);
    finished = false;
    poster.shown = null;
    enter("racing");
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    if (!event.ranked) return;
    const mine = client.attempt(event.board);
    attempt = mine;
    mine.ticket.then((ticket) => {
      if (!ticket && event.needsTicket && mine === attempt) announce("No ticket: this lap will not count. Restart");
    });
    if (event.room)
      checkRoom().then(() => isClosed() && game.dataset.phase === "racing" && !finished && stop("closed"));
  }

  /** A key or a gamepad button that drives must not dismiss a result. @param {boolean} firm */
  function confirm(firm) {
    const { phase } = game.dataset;
    if (phase === "ready" || (firm && phase === "finished")) restart();
    else if (firm && phase === "closed") part("closed").querySelector("a")?.click();
  }

  function toggleGhosts() {
    field.shown = !field.shown;
    part("ghosts").ariaPressed = String(field.shown);
  }

  /** @param {number} nowMs */
  function advance(nowMs) {
    race.advance(nowMs, controls.read());
    const { inputs, time_ms } = race.state;
    if (race.outOfTime) stop("ready", "Out of time: a lap may take five minutes at most.");
    if (time_ms === null) return;
    if (!finished) poster.finish({ inputs, time_ms, attempt });
    finished = true;
    if (game.dataset.phase === "racing" && nowMs - race.goMs > time_ms + CARD_DELAY_MS) enter("finished");
  }

  /** @param {number} nowMs */
  function frame(nowMs) {
    requestAnimationFrame(frame);
    advance(nowMs);
    controls.pollGamepads();
    // Hands that are still driving would type into the name box, or tap it away.
    if (game.dataset.phase === "finished" && controls.restedMs(nowMs) > NAME_AFTER_REST_MS) poster.offerName();
    const me = { ...race.truckAt(nowMs), colour: MY_COLOUR };
    const ghosts = game.dataset.phase === "racing" ? field.trucksAt(race.drawnMs(nowMs)) : [];
    scene.draw(camera.follow(me, race.state.speed, Math.max(0, nowMs - lastFrameMs)), [...ghosts, me], effects);
    lastFrameMs = nowMs;
    drawMinimap(me, ghosts, race.state.splits_ms.length);
    showCountdown(nowMs - race.goMs, beatMs || FIRST_BEAT_MS);
    showInstruments(race, nowMs - race.goMs, ghosts, field.best?.splits_ms);
    showWarning(race, nowMs);
  }

  // There is no pause: a lap is driven in one piece, and a hidden tab cannot be steered.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden || game.dataset.phase !== "racing") return;
    advance(performance.now());
    if (!finished) stop("ready", "That attempt ended when you left the page.");
  });
  // A lap goes to the stored player, so the page shows that one, even if another tab has changed it.
  client.events.addEventListener("change", () => {
    if (client.player?.id !== visitor()?.id) showStoredPlayer().then(() => field.refresh());
  });
  onPress("#ghosts", toggleGhosts);
  onPress("[data-start]", restart);
  for (const button of game.querySelectorAll("[data-start]")) button.removeAttribute("disabled");

  stop("ready");
  showTargets(field);
  field.refresh();
  requestAnimationFrame(frame);
}

onVisitor(showNotices);
try {
  const [track] = await Promise.all([client.track(event.track), restored]);
  run(track, await openScene(part("scene"), track));
} catch (error) {
  write(
    "stopped",
    `The track could not be loaded. ${/** @type {Error} */ (error).message} Reload to try again.`,
    "problem",
  );
}
