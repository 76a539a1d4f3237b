// Makes a button or form act once, however it is pressed.
//
// An action changes what is under the pointer: Follow becomes Unfollow, or the next row slides up. So the
// second click of a double click is dropped, whatever it lands on. Touch screens and keys do not count
// clicks, so a click is also dropped if it comes at the same spot just after an action starts or ends.

const GUARD_MS = 500;
const SAME_SPOT_PX = 16;

let lastClick = { x: 0, y: 0 };
/** @type {{x: number, y: number} | null} */
let guarded = null;
let timer = 0;

/** @param {typeof guarded} spot */
function guard(spot) {
  guarded = spot;
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    guarded = null;
  }, GUARD_MS);
}

/** @param {MouseEvent} event */
function dropRepeatedClick(event) {
  const { x, y, detail } = event;
  if (guarded && (detail > 1 || Math.hypot(x - guarded.x, y - guarded.y) < SAME_SPOT_PX)) {
    event.preventDefault();
    event.stopPropagation();
  } else lastClick = { x, y };
}

addEventListener("click", dropRepeatedClick, true);
addEventListener("input", () => guard(null), true); // Whoever types again means the next press.
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
});

/**
 * Wraps an action so that it runs one at a time. A call while it runs waits for that run and does nothing more.
 * @template Given
 * @param {(given: Given) => unknown} act
 * @param {(message: string) => void} report is told why it failed
 */
export function once(act, report) {
  /** @type {Promise<void> | null} */
  let running = null;
  /** @param {Given} given */
  async function run(given) {
    const spot = lastClick;
    guard(spot);
    try {
      await act(given);
      guard(spot);
    } catch (error) {
      guard(null); // Nothing happened, so the next press is another try.
      report(/** @type {Error} */ (error).message);
    }
  }
  return (/** @type {Given} */ given) => {
    running ??= run(given).finally(() => {
      running = null;
    });
    return running;
  };
}
