// The server acts on a form only once. But a second click would make the browser drop the reply to
// the first, which may hold a new key's secret. A later click gets through, in case of a lost reply.

const PATIENCE_MS = 5000;
let sentAt = -Infinity;

document.addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < PATIENCE_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});
window.addEventListener("pageshow", (event) => {
  if (event.persisted) sentAt = -Infinity;
});
