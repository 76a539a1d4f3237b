// Makes every button of the game act once, and for any finger.

import { once } from "../once.js";
import { announce } from "./hud.js";
import { game } from "./page.js";

/** @param {string} selector @param {() => unknown} act */
export function onPress(selector, act) {
  for (const button of game.querySelectorAll(selector)) button.addEventListener("click", once(act, announce));
}

// A browser makes no click of a tap while another finger is down.
game.addEventListener("pointerup", ({ pointerType, isPrimary, target, clientX, clientY }) => {
  const button = document.elementFromPoint(clientX, clientY)?.closest("a, button:enabled");
  if (pointerType !== "touch" || isPrimary || !button?.contains(/** @type {Node} */ (target))) return;
  button.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, clientX, clientY }));
});
