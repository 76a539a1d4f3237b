// Makes every button and link of the game act once, and for any finger.

import { game } from "./page.js";

const DOUBLE_TAP_MS = 300;

/** @param {EventTarget | null} target */
const buttonAt = (target) => (target instanceof Element ? target.closest("a, button") : null);

export function guardButtons() {
  /** @type {{button: Element | null, atMs: number}} */
  let last = { button: null, atMs: 0 };

  // On the document, since the second click of a double click may land on a dialog that the first has opened.
  document.addEventListener(
    "click",
    (event) => {
      const button = buttonAt(event.target);
      if (!button) return;
      const isDoubleTap = button === last.button && event.timeStamp - last.atMs < DOUBLE_TAP_MS;
      if (event.detail > 1 || isDoubleTap) {
        event.preventDefault();
        event.stopPropagation();
      } else if (game.contains(button)) last = { button, atMs: event.timeStamp };
    },
    { capture: true },
  );

  // A browser makes no click of a tap while another finger is down.
  game.addEventListener("pointerup", ({ pointerType, isPrimary, target, clientX, clientY }) => {
    const button = buttonAt(document.elementFromPoint(clientX, clientY));
    if (pointerType !== "touch" || isPrimary || button !== buttonAt(target)) return;
    if (button instanceof HTMLElement) button.click();
  });
}
