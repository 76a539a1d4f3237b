// The play page: loads the track, and passes the controls and each frame to the race that is on screen.

/** @import { Track } from "../../client/rally.js" */
import "../pages/visitor.js";
import { showStoredPlayer } from "../identity.js";
import { openScene } from "../scene/scene.js";
import { client, onVisitor, restored, visitor } from "../session.js";
import { onPress } from "./buttons.js";
import { noteRefusal } from "./closing.js";
import { Controls } from "./controls.js";
import { Field } from "./field.js";
import { showNotices, showTargets } from "./intro.js";
import { Room } from "./live/room.js";
import { event, game, part, write } from "./page.js";
import { Poster } from "./posting.js";
import { Solo } from "./solo.js";
import { Stage } from "./stage.js";

/** @typedef {{track: Track, stage: Stage, field: Field, poster: Poster, controls: Controls}} Kit What any race needs. */

const NAME_AFTER_REST_MS = 600;

/** @param {Track} track @param {Stage} stage */
function run(track, stage) {
  const field = new Field(track, stage.road, () => showTargets(field));
  const poster = new Poster(field);
  const controls = new Controls({
    beforeChange: () => onScreen().advance(performance.now()),
    restart,
    confirm,
    toggleGhosts,
    leaveTrack: () => isOnTrack() && room?.leaveTrack(),
    steer: (way) => game.dataset.phase === "watching" && room?.heat?.followNext(way),
  });
  const kit = { track, stage, field, poster, controls };
  const solo = new Solo(kit);
  const room = event.room ? new Room(kit, solo) : null;
  const onScreen = () => room?.shown ?? solo;
  const isOnTrack = () => game.dataset.phase === "racing" || game.dataset.phase === "watching";

  function restart() {
    if (room?.shown?.isDriving) return room.leaveTrack();
    room?.show(null);
    solo.restart();
  }

  /** A key or a gamepad button that drives must not dismiss a result. @param {boolean} firm */
  function confirm(firm) {
    const { phase } = game.dataset;
    if (phase === "ready" || (firm && phase === "finished")) room?.confirm() || restart();
    else if (firm && phase === "watching") room?.leaveTrack();
    else if (firm && phase === "closed") part("closed").querySelector("a")?.click();
  }

  function toggleGhosts() {
    field.shown = !field.shown;
    part("ghosts").ariaPressed = String(field.shown);
  }

  /** @param {number} nowMs */
  function frame(nowMs) {
    requestAnimationFrame(frame);
    onScreen().advance(nowMs);
    room?.update();
    controls.pollGamepads();
    // Hands that are still driving would type into the name box, or tap it away.
    if (game.dataset.phase === "finished" && controls.restedMs(nowMs) > NAME_AFTER_REST_MS) poster.offerName();
    onScreen().draw(nowMs);
  }

  document.addEventListener("visibilitychange", () => document.hidden && onScreen() === solo && solo.hide());
  // A lap goes to the stored player, so the page shows that one, even if another tab has changed it.
  client.events.addEventListener("change", () => {
    if (client.player?.id !== visitor()?.id) showStoredPlayer().then(() => field.refresh());
  });
  if (event.takesLaps) {
    client.follow(event.board, (news) => {
      field.noteChange(news);
      if (event.ranked && !news.open) noteRefusal("board_closed");
    });
  }
  onPress("#ghosts", toggleGhosts);
  onPress("[data-start]", restart);
  for (const button of game.querySelectorAll("[data-start]")) button.removeAttribute("disabled");

  solo.stop();
  showTargets(field);
  field.refresh();
  requestAnimationFrame(frame);
}

onVisitor(showNotices);
try {
  const [track] = await Promise.all([client.track(event.track), restored]);
  run(track, new Stage(await openScene(part("scene"), track)));
} catch (error) {
  write(
    "stopped",
    `The track could not be loaded. ${/** @type {Error} */ (error).message} Reload to try again.`,
    "problem",
  );
}
