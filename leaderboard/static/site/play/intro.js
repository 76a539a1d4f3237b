// The card before the start: the times to beat, and any word from the moderators.

/** @import { Notice } from "../notices.js" */
/** @import { Field } from "./field.js" */
import { clock } from "../clock.js";
import { element } from "../element.js";
import { noticeList } from "../notices.js";
import { part } from "./page.js";
import { medalMark, medalName } from "./wording.js";

const MOST_RIVALS = 4;

/** @param {Field} field */
export function showTargets({ medals, challenge, rivals, best }) {
  /** @param {number} ms @param {(Node | string)[]} label */
  const row = (ms, ...label) => element("li", {}, ...label, " ", element("span", { className: "time" }, clock(ms)));
  const rows = medals.map(([medal, ms]) => row(ms, medalMark(medal), medalName(medal)));
  const named = [...challenge, ...rivals.slice(0, MOST_RIVALS)].map(({ label, trace }) =>
    row(Number(trace.time_ms), element("bdi", {}, label)),
  );
  part("targets").replaceChildren(...rows, ...named, ...(best ? [row(best.time_ms, "Your best")] : []));
}

/** @param {{notices: Notice[]}} session */
export function showNotices({ notices }) {
  part("notices").replaceChildren(noticeList(notices));
  part("notices").hidden = !notices.length;
}
