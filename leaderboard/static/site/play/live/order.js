// The running order of a heat, beside the track, and whom a watcher follows.

/** @import { Racer } from "./racers.js" */
import { element } from "../../element.js";
import { part } from "../page.js";
import { playerMarks } from "../wording.js";
import { resultText } from "./table.js";

const LEADERS_SHOWN = 7;

/** @param {Racer} racer */
const nameOf = ({ result }) => (result ? playerMarks(result.player) : []);

/** The leaders, and the racer on screen wherever they are. @param {Racer[]} order @param {number} onScreen an index */
export function showOrder(order, onScreen) {
  const rows = order.flatMap((racer, index) => {
    if (index >= LEADERS_SHOWN && index !== onScreen) return [];
    const outcome = racer.result?.status === "racing" ? "" : resultText(racer.result);
    const cells = [element("b", {}, `${index + 1} `), ...nameOf(racer), element("span", { className: "time" }, outcome)];
    const row = element("li", { className: index === onScreen ? "me" : "" }, ...cells);
    row.style.setProperty("--truck", racer.colour);
    return row;
  });
  part("order").replaceChildren(...rows);
  if (onScreen >= 0) part("followed").replaceChildren(...nameOf(order[onScreen]));
}
