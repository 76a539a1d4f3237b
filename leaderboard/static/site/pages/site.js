// What every rankings page does in the browser. Each reads well without it.

import { copy } from "../clipboard.js";
import { SIGNED_OUT } from "../identity.js";
import { onVisitor, visitor } from "../session.js";
import { showCountdowns } from "./countdown.js";
import { goTo, onClick, onSubmit, say } from "./feedback.js";
import { keepFresh, refresh } from "./live.js";
import "./notice-banner.js";
import { asPlayer, markVisitor } from "./visitor.js";

keepFresh();
markVisitor();
showCountdowns();
setInterval(showCountdowns, 1000);

let lastId = visitor()?.id;
onVisitor(({ player }) => {
  if (player?.id === lastId) return;
  lastId = player?.id;
  if (!player) say(SIGNED_OUT);
  if (document.querySelector("[data-live]")) refresh(); // It holds the visitor's own place.
});

onSubmit("[data-report]", async ({ reason }, form) => {
  await asPlayer("POST", String(form.dataset.report), { reason });
  form.reset();
  form.closest("details")?.removeAttribute("open");
  say("Thank you. A moderator will look at it.");
});

onClick("[data-quick-race]", async () => goTo(`/play?board=${(await asPlayer("POST", "quick-race")).board}`));

onClick("[data-copy]", async (button) => {
  const field = /** @type {HTMLInputElement} */ (document.getElementById(String(button.dataset.copy)));
  say((await copy(field)) ? "Copied." : "Selected, ready to copy.");
});
