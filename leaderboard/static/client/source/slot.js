// One JSON value that outlives the page where storage allows, and lives in memory where it does not.

/** @template T */
export class Slot {
  /** @param {import("../rally.js").Options["storage"]} storage @param {string} key @param {T} empty */
  constructor(storage, key, empty, onWrite = () => {}) {
    this.storage = storage;
    this.key = key;
    this.empty = empty;
    this.onWrite = onWrite;
    /** What storage has refused to take. @type {{value: T} | null} */
    this.unsaved = null;
  }

  /** Storage is read each time, since another tab may have written. @returns {T} */
  read() {
    if (this.unsaved) return this.unsaved.value;
    try {
      return JSON.parse((this.storage ?? localStorage).getItem(this.key) ?? "null") ?? this.empty;
    } catch {
      return this.empty;
    }
  }

  /** @param {T} value */
  write(value) {
    try {
      (this.storage ?? localStorage).setItem(this.key, JSON.stringify(value));
      this.unsaved = null;
    } catch {
      this.unsaved = { value }; // There is no storage, or it is blocked or full.
    }
    this.onWrite();
  }
}
