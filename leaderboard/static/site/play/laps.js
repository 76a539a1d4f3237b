// The times of a race's laps, for the instruments and the result.

import { clock } from "../clock.js";
import { element } from "../element.js";
import { part } from "./page.js";

/** The list that each element shows. A state gets a new list at each gate. @type {Map<string, number[]>} */
const shown = new Map();

/** @param {string} id of a list @param {number[]} timesMs */
export function showLapTimes(id, timesMs) {
  if (shown.get(id) === timesMs) return;
  shown.set(id, timesMs);
  const best = timesMs.length > 1 ? timesMs.indexOf(Math.min(...timesMs)) : -1;
  const rows = timesMs.map((ms, index) =>
    element(
      "li",
      { className: index === best ? "best" : "" },
      `Lap ${index + 1} `,
      index === best ? element("b", {}, "best ") : "",
      element("span", { className: "time" }, clock(ms)),
    ),
  );
  part(id).replaceChildren(...rows);
}
