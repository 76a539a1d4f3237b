// Turns each <time class="countdown"> into the time that is left, by the server's clock.

const DATE_HEADER_STEP_MS = 1000;
const DAY_S = 86_400;

let skewMs = 0;

/** @param {Response} response */
export function setClockBy(response) {
  const seen = Date.parse(response.headers.get("Date") ?? "") - Date.now();
  if (Math.abs(seen - skewMs) > 2 * DATE_HEADER_STEP_MS) skewMs = seen + DATE_HEADER_STEP_MS / 2;
}

export function showCountdowns() {
  for (const time of document.querySelectorAll("time.countdown")) {
    const leftMs = Date.parse(time.getAttribute("datetime") ?? "") - Date.now() - skewMs;
    const left = Math.max(0, Math.ceil(leftMs / 1000));
    // A day's own countdown can start at 25 hours, when the clocks go back.
    const days = left < 2 * DAY_S ? 0 : Math.floor(left / DAY_S);
    const parts = [left / 3600 - 24 * days, (left / 60) % 60, left % 60];
    const clock = parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
    time.textContent = `in ${days ? `${days}d ` : ""}${clock}`;
  }
}
