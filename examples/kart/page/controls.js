// The keyboard, a gamepad and touch, as the three controls of game.toml.

import { find } from "./dom.js";

const FULL = 127;
const DEAD_ZONE = 0.08;
const BUTTON = { drift: 0, brake: 6, gas: 7, start: 9 };

const keys = new Set();
const touch = { inUse: false, steer: 0, brake: 0, drift: 0 };
let startWasDown = false;

addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement) return;
  keys.add(event.code);
  touch.inUse = false;
});
addEventListener("keyup", (event) => keys.delete(event.code));
addEventListener("blur", () => keys.clear());
addEventListener("pointerdown", (event) => {
  touch.inUse = event.pointerType === "touch";
});

for (const name of /** @type {const} */ (["steer", "brake", "drift"])) {
  const pad = find(`#${name}`);
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const isHeld = pad.hasPointerCapture(event.pointerId);
    const { left, width } = pad.getBoundingClientRect();
    const across = Math.max(-1, Math.min(1, (2.4 * (event.clientX - left - width / 2)) / width));
    touch[name] = isHeld ? (name === "steer" ? across : 1) : 0;
    pad.classList.toggle("held", isHeld);
    pad.style.setProperty("--steer", String(touch.steer));
  };
  pad.onpointerdown = (event) => {
    pad.setPointerCapture(event.pointerId);
    follow(event);
  };
  pad.onpointermove = follow;
  pad.addEventListener("lostpointercapture", follow);
}

// A page on plain HTTP may have no gamepads.
const gamepad = () => navigator.getGamepads?.().find((each) => each?.mapping === "standard");

/** @param {string[]} codes */
const held = (...codes) => Number(codes.some((code) => keys.has(code)));

/** Steer, gas and drift. On a touch screen the gas is down unless the brake is. */
export function readControls() {
  const pad = gamepad();
  const button = (/** @type {number} */ index) => pad?.buttons[index].value ?? 0;
  const lean = pad?.axes[0] ?? 0;
  const stick = (Math.sign(lean) * Math.max(0, Math.abs(lean) - DEAD_ZONE)) / (1 - DEAD_ZONE);
  const steer = held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA") + stick + touch.steer;
  const gas = held("ArrowUp", "KeyW") || button(BUTTON.gas) || Number(touch.inUse);
  const brake = held("ArrowDown", "KeyS") || button(BUTTON.brake) || touch.brake;
  const drift = held("Space", "ShiftLeft", "ShiftRight") || button(BUTTON.drift) || touch.drift;
  return [FULL * steer, FULL * (brake ? -brake : gas), drift];
}

/** True once for each press of a gamepad's Start. */
export function startPressed() {
  const wasDown = startWasDown;
  startWasDown = gamepad()?.buttons[BUTTON.start].pressed ?? false;
  return startWasDown && !wasDown;
}
