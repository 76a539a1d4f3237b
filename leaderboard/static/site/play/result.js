// The card after a lap.

/** @import { Medal } from "../../client/rally.js" */
/** @import { Field } from "./field.js" */
import { copy } from "../clipboard.js";
import { clock } from "../clock.js";
import { onPress } from "./buttons.js";
import { showLapTimes } from "./laps.js";
import { event, part, write } from "./page.js";
import { gap, medalMark, medalName, place } from "./wording.js";

/**
 * @typedef {object} Outcome A ranked lap's verdict, or a practice lap's, which has no id or rank.
 * @property {string} status
 * @property {number} time_ms
 * @property {Medal | null} medal
 * @property {string | null} detail
 * @property {string} [id]
 * @property {number | null} [rank]
 * @property {number | null} [total]
 * @property {boolean} best
 */

const line = /** @type {HTMLTextAreaElement} */ (part("share-line"));

onPress("#share", async () => {
  part("share").textContent = (await copy(line)) ? "Copied" : "Selected";
});

/** @param {number} timeMs @param {number | undefined} formerBestMs @param {number[]} [lapTimesMs] */
export function showTime(timeMs, formerBestMs, lapTimesMs = []) {
  write("result-time", clock(timeMs));
  showLapTimes("result-laps", lapTimesMs);
  if (formerBestMs === undefined) write("result-gain", "");
  else write("result-gain", gap(timeMs - formerBestMs), timeMs < formerBestMs ? "ahead" : "behind");
  part("new-best").hidden = true;
  for (const id of ["rank", "medal", "next-medal"]) write(id, "");
  part("share-row").hidden = true;
  part("share").textContent = "Copy";
}

/** @param {string} text @param {"" | "ahead" | "behind"} [tone] */
export function showStatus(text, tone = "") {
  write("verdict", text, tone);
}

/** A lap that does not count has gained nothing. @param {string} text */
export function showFailure(text) {
  write("result-gain", "");
  showStatus(text, "behind");
}

/** @param {Outcome} outcome */
function shareLine({ id, time_ms, medal, rank, total, best }) {
  const path = event.room ? `/rooms/${event.room}` : id ? `/laps/${id}` : `/play?track=${event.track}`;
  const facts = [clock(time_ms), medal, best && rank && total && place(rank, total)];
  return `Rally \u00b7 ${event.title}: ${facts.filter(Boolean).join(", ")} ${location.origin}${path}`;
}

/** The awards are this lap's own. What a faster lap has earned is said in words. @param {Outcome} outcome @param {Field} field */
export function showOutcome(outcome, field) {
  const { id, status, medal, rank, total, best } = outcome;
  if (status !== "verified") return showFailure(`This lap is ${status}. ${outcome.detail ?? ""}`);
  const standing = rank && total ? place(rank, total) : "";
  const remark = !id ? " Practice is not ranked." : !best && standing ? ` Your best stands, ${standing}.` : "";
  showStatus(`\u2713 Verified by replay.${remark}`, "ahead");
  // The gain was reckoned from this browser's best, which another device may have beaten.
  if (part("result-gain").className === "ahead") {
    if (best) part("new-best").hidden = false;
    else write("result-gain", "");
  }
  write("rank", best ? standing : "");
  part("medal").replaceChildren(...(medal ? [medalMark(medal), ` ${medalName(medal)}`] : []));
  const next = best && field.medalAfter(outcome.time_ms);
  if (next) {
    const [kind, neededMs] = next;
    const short = ((outcome.time_ms - neededMs) / 1000).toFixed(3);
    write("next-medal", `${medalName(kind)} is ${clock(neededMs)}: find ${short} s more.`, "muted");
  }
  line.value = shareLine(outcome);
  part("share-row").hidden = false;
}
