// Runs what a visitor asks for, and tells them how it went.

import { element } from "../element.js";
import { once } from "../once.js";

const SHOWN_MS = 7000;

const toast = element("p", { className: "toast", role: "status" });
document.querySelector("main")?.append(toast);
let fading = 0;

/** @param {string} text */
export function say(text) {
  toast.textContent = text;
  clearTimeout(fading);
  fading = window.setTimeout(() => toast.replaceChildren(), SHOWN_MS);
}

/** Whether the page is on its way to another, which a reload would call off. */
export let isLeaving = false;

/** Lasts until the visitor comes back, so that a click while the page loads does not act again. @param {string} url */
export async function goTo(url) {
  isLeaving = true;
  location.assign(url);
  await new Promise((resolve) => addEventListener("pageshow", resolve, { once: true }));
  isLeaving = false;
}

/**
 * Handles an event on whatever matches, now or after a refresh, one at a time.
 * @param {string} type @param {string} selector @param {(target: any) => unknown} act
 */
function handle(type, selector, act) {
  const run = once(act, say);
  document.addEventListener(type, (event) => {
    const target = event.target instanceof Element && event.target.closest(selector);
    if (!target) return;
    event.preventDefault();
    run(target);
  });
}

/** @param {string} selector @param {(button: HTMLButtonElement) => unknown} act */
export function onClick(selector, act) {
  handle("click", selector, act);
}

/**
 * @param {string} selector
 * @param {(fields: Record<string, FormDataEntryValue>, form: HTMLFormElement) => unknown} act
 */
export function onSubmit(selector, act) {
  handle("submit", selector, (form) => act(Object.fromEntries(new FormData(form)), form));
}
