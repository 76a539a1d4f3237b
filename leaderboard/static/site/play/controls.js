// Keyboard, touch and gamepad, read as one steering value and one set of buttons.

import { BRAKE, MAX_STEER, NITRO, THROTTLE } from "../../client/rally.js";
import { Gamepads } from "./gamepads.js";
import { game, part } from "./page.js";

/**
 * @typedef {object} Listener
 * @property {() => void} beforeChange so that the ticks up to this instant get the old controls
 * @property {() => void} restart
 * @property {(firm: boolean) => void} confirm `firm` unless the key also drives
 * @property {() => void} toggleGhosts
 * @property {() => void} leaveTrack
 * @property {(way: number) => void} steer a press of left (-1) or right (1)
 */

// By position, so that WASD is the same four keys on every layout.
/** @type {Record<string, string | undefined>} */
const KEYS = {
  ArrowLeft: "left",
  KeyA: "left",
  ArrowRight: "right",
  KeyD: "right",
  ArrowUp: "throttle",
  KeyW: "throttle",
  ArrowDown: "brake",
  KeyS: "brake",
  Space: "nitro",
  ShiftLeft: "nitro",
  ShiftRight: "nitro",
};

/** @type {Record<string, number | undefined>} */
const WAYS = { left: -1, right: 1, up: -1, down: 1 };

export class Controls {
  /** What each key and finger holds. @type {Map<string | number, string>} */
  holds = new Map();
  pads = new Gamepads();
  activeAtMs = 0;
  /** The button that a gamepad has moved the focus to. @type {HTMLElement | undefined} */
  picked;

  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", (event) => this.hold(event.code));
    addEventListener("blur", () => {
      for (const source of this.holds.keys()) this.hold(source);
    });

    const touch = part("touch");
    game.classList.toggle("by-touch", matchMedia("(pointer: coarse)").matches);
    game.addEventListener("pointerdown", (event) => {
      this.activeAtMs = performance.now();
      if (event.pointerType === "touch") game.classList.add("by-touch");
    });
    touch.addEventListener("pointerdown", (event) => this.point(event));
    touch.addEventListener("pointermove", (event) => event.buttons && this.point(event));
    touch.addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("pointerup", (event) => this.hold(event.pointerId));
    addEventListener("pointercancel", (event) => this.hold(event.pointerId));
  }

  /** @param {string | number} source @param {string} [control] none lets go */
  hold(source, control) {
    if (this.holds.get(source) === control) return;
    this.listener.beforeChange();
    this.activeAtMs = performance.now();
    if (control) this.holds.set(source, control);
    else this.holds.delete(source);
    const held = [...this.holds.values()];
    for (const key of part("touch").querySelectorAll("span")) {
      key.classList.toggle("held", held.includes(String(key.dataset.control)));
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const target = event.target instanceof Element ? event.target : document.body;
    if (target.closest("dialog, textarea")) return;
    const control = KEYS[event.code];
    const activates = target.matches("a, button") && (event.key === "Enter" || event.key === " ");
    // Off the track a focused button keeps its keys, but not a Space that is still held from the race.
    const racing = game.dataset.phase === "racing";
    if (activates && !event.repeat && !(racing && control)) return;
    if (control) {
      event.preventDefault();
      this.hold(event.code, control);
    }
    if (event.repeat) return;
    const letter = event.key.toLowerCase();
    if (control === "throttle" || event.key === " ") this.listener.confirm(false);
    else if (control === "left" || control === "right") this.listener.steer(Number(WAYS[control]));
    else if (control) return;
    else if (event.key === "Escape") this.listener.leaveTrack();
    else if (event.key === "Enter") this.listener.confirm(true);
    else if (letter === "r" || event.code === "KeyR") this.listener.restart();
    else if (letter === "g") this.listener.toggleGhosts();
  }

  /** @param {PointerEvent} event */
  point({ pointerId, clientX, clientY }) {
    const control = document
      .elementFromPoint(clientX, clientY)
      ?.closest("[data-control]")
      ?.getAttribute("data-control");
    // A thumb that strays off every control keeps the one it had.
    if (control) this.hold(pointerId, control);
  }

  /** A gamepad sends no events, so call this each frame. */
  pollGamepads() {
    const fresh = this.pads.poll();
    if (this.pads.held.length) this.activeAtMs = performance.now();
    const dialog = document.querySelector("dialog");
    if (dialog) {
      if (fresh.includes("restart")) dialog.close(); // A gamepad cannot type a name, but must get past it.
    } else for (const control of fresh) this.pressOnPad(control);
  }

  /** @param {string} control */
  pressOnPad(control) {
    const { listener, picked } = this;
    if (control === "restart" && game.dataset.phase === "racing") listener.restart();
    else if (control === "restart") listener.confirm(true);
    else if (control === "confirm" && picked === document.activeElement) picked?.click();
    else if (control === "confirm") listener.confirm(false);
    else if (control === "back") listener.leaveTrack();
    else if (control === "left" || control === "right") listener.steer(Number(WAYS[control]));
    else if (control === "up" || control === "down") this.pick(Number(WAYS[control]));
  }

  /** Moves the focus through the buttons of the card. @param {number} way */
  pick(way) {
    const all = /** @type {NodeListOf<HTMLElement>} */ (game.querySelectorAll(".panel .button"));
    const buttons = [...all].filter((button) => button.offsetParent);
    const index = buttons.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    this.picked = buttons.at(index < 0 ? 0 : (index + way) % buttons.length);
    this.picked?.focus();
    game.classList.add("by-gamepad");
  }

  /** For how long no control has been held, and the screen not touched. @param {number} nowMs */
  restedMs(nowMs) {
    return this.holds.size ? 0 : nowMs - this.activeAtMs;
  }

  /** Nitro brings the throttle with it, so that one thumb is enough. */
  read() {
    const held = new Set([...this.holds.values(), ...this.pads.held]);
    const lock = Number(held.has("right")) - Number(held.has("left"));
    const nitro = held.has("nitro") ? NITRO | THROTTLE : 0;
    return {
      steer: (lock || this.pads.stick) * MAX_STEER,
      buttons: nitro | (held.has("throttle") ? THROTTLE : 0) | (held.has("brake") ? BRAKE : 0),
    };
  }
}
