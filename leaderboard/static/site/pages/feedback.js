// Runs what a visitor asks for, and tells them how it went.

const SHOWN_MS = 7000;

const toast = document.createElement("p");
toast.className = "toast";
toast.setAttribute("role", "status");
document.querySelector("main")?.append(toast);
let fading = 0;

/** @param {string} text */
export function say(text) {
  toast.textContent = text;
  clearTimeout(fading);
  fading = window.setTimeout(() => toast.replaceChildren(), SHOWN_MS);
}

/** @param {unknown} error */
export function inWords(error) {
  if (error instanceof TypeError) return "Rally cannot be reached. Check your connection.";
  return error instanceof Error ? error.message : String(error);
}

/**
 * Handles an event on whatever matches, now or after a refresh, one at a time.
 * @param {string} type @param {string} selector @param {(target: any) => unknown} act
 */
function handle(type, selector, act) {
  let busy = false;
  document.addEventListener(type, async (event) => {
    const target = event.target instanceof Element && event.target.closest(selector);
    if (!target) return;
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await act(target);
    } catch (error) {
      say(inWords(error));
    } finally {
      busy = false;
    }
  });
}

/** @param {string} selector @param {(button: HTMLButtonElement) => unknown} act */
export function onClick(selector, act) {
  handle("click", selector, act);
}

/**
 * @param {string} selector
 * @param {(fields: Record<string, string>, form: HTMLFormElement) => unknown} act
 */
export function onSubmit(selector, act) {
  handle("submit", selector, (form) => act(fieldsOf(form), form));
}

/** @param {HTMLFormElement} form */
export function fieldsOf(form) {
  /** @type {Record<string, string>} */
  const fields = {};
  new FormData(form).forEach((value, name) => {
    fields[name] = String(value);
  });
  return fields;
}
