// Moderators' decisions, at the top of every page. The account page keeps those that were dismissed.

import { element } from "../element.js";
import { noticeList } from "../notices.js";
import { onVisitor } from "../session.js";
import { recall, remember } from "../storage.js";
import { onClick } from "./feedback.js";

const showsAll = Boolean(document.getElementById("profile"));
const banner = element("section", { className: "card stack warning", id: "notices", hidden: true });
document.querySelector("main")?.prepend(banner);

/** @type {import("../identity.js").Session} */
let session = { player: null, notices: [] };
const dismissedKey = () => `rally.dismissed ${session.player?.id}`;

/** A ban and a forced rename end by themselves. A disqualification never does, so it can be dismissed. */
function show(dismissedUpToMs = Number(recall(dismissedKey()))) {
  const notices = session.notices.filter(({ lap, decided_at }) => showsAll || !lap || Date.parse(decided_at) > dismissedUpToMs);
  const tools = element("p", { className: "row" });
  if (notices.some(({ kind }) => kind === "renamed")) tools.append(element("a", { className: "button small", href: "/account" }, "Choose a new name"));
  if (notices.some(({ lap }) => lap)) tools.append(element("button", { className: "button small", id: "dismiss-notices" }, "Dismiss"));
  tools.hidden = showsAll || !tools.hasChildNodes();
  banner.replaceChildren(element("h2", {}, "From the moderators"), noticeList(notices), tools);
  banner.hidden = !notices.length;
}

onVisitor((latest) => {
  session = latest;
  show();
});

onClick("#dismiss-notices", () => {
  const upToMs = Math.max(...session.notices.map(({ decided_at }) => Date.parse(decided_at)));
  remember(dismissedKey(), `${upToMs}`);
  show(upToMs);
});
