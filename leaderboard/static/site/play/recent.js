// A value for each of the few keys that were written last, kept in this browser.

import { Slot } from "../../client/source/slot.js";

const MOST_KEYS = 30;

/** @template T */
export class Recent {
  /** @param {string} name */
  constructor(name) {
    this.slot = new Slot(undefined, name, /** @type {[string, T][]} */ ([]));
  }

  /** @param {string} key */
  get(key) {
    return new Map(this.slot.read()).get(key);
  }

  /** @param {string} key @param {T} value */
  set(key, value) {
    const others = this.slot.read().filter(([other]) => other !== key);
    this.slot.write([[key, value], ...others.slice(0, MOST_KEYS - 1)]);
  }
}
