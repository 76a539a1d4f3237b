// The account page.

import { RallyError } from "../../client/rally.js";
import { refusalIn } from "../../client/source/requests.js";
import { element } from "../element.js";
import { noticeRow, when } from "../notices.js";
import { client, needPlayer } from "../session.js";
import { onClick, onSubmit, say } from "./feedback.js";
import { playerRow } from "./rows.js";
import { markVisitor } from "./visitor.js";

/** @typedef {{id: number, created_at: string, current: boolean}} Token */

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(selector);

/** @param {Token} token */
function tokenRow({ id, created_at, current }) {
  const revoke = element("button", { className: "button small revoke", value: current ? "current" : `${id}` });
  revoke.append(current ? "Sign out" : "Revoke");
  const mark = current ? element("span", { className: "tag" }, "this one") : "";
  return element("li", {}, element("span", {}, `Added ${when(created_at)} `, mark), revoke);
}

/** @param {import("./rows.js").PlayerRef} player */
function followRow(player) {
  return playerRow(player, element("button", { className: "button small unfollow", value: `${player.id}` }, "Unfollow"));
}

/** @param {import("../../client/rally.js").Player} player */
async function fill(player) {
  const [me, { tokens }, { players }] = await Promise.all(
    ["", "/tokens", "/follows"].map((path) => client.request("GET", `players/me${path}`)),
  );
  client.player = { ...player, name: me.name };
  find("#my-page").href = `/players/${me.id}`;
  find("[name=name]").value = me.name;
  find("[name=country]").value = me.country ?? "";
  find("#notices").hidden = !me.notices.length;
  find("#notices ul").replaceChildren(...me.notices.map(noticeRow));
  find("#tokens").replaceChildren(...tokens.map(tokenRow));
  find("#follows").replaceChildren(...players.map(followRow));
}

async function load() {
  try {
    if (client.player) await fill(client.player);
  } catch (error) {
    if (!(error instanceof RallyError && error.code === "unauthenticated")) throw error;
    client.player = null;
    say("This device has been signed out.");
  }
  find("#mine").hidden = find("#my-page").hidden = !client.player;
  find("#stranger").hidden = Boolean(client.player);
  markVisitor();
}

/** @param {string} method @param {string} path @param {string} done @param {object} [body] */
async function change(method, path, done, body) {
  await client.request(method, `players/me${path}`, body);
  await load();
  say(done);
}

/** @param {string} path @param {string} done */
async function leave(path, done) {
  await client.request("DELETE", `players/me${path}`);
  client.player = null;
  await load();
  say(done);
}

onClick("#sign-in", () => needPlayer().then(load));
onSubmit("#profile", ({ name, country }) => change("PATCH", "", "Saved.", { name, country: country || null }));
onClick(".unfollow", ({ value }) => change("DELETE", `/follows/${value}`, "Unfollowed."));

onClick(".revoke", async ({ value }) => {
  if (value !== "current") await change("DELETE", `/tokens/${value}`, "That device is signed out.");
  else if (confirm("Sign out? Only a code from another of your devices can let you back in.")) {
    await leave(`/tokens/${value}`, "Signed out.");
  }
});

onClick("#add-device", async () => {
  const { code, expires_at } = await client.request("POST", "players/me/device-codes");
  find("#device-code b").textContent = code;
  find("#device-code time").textContent = new Date(expires_at).toLocaleTimeString([], { timeStyle: "short" });
  find("#device-code").hidden = false;
});

onClick("#export", async () => {
  // Not through the client, whose time limit is too short for a long history.
  const headers = { Authorization: `Bearer ${client.player?.token}` };
  const response = await fetch("/api/v1/players/me/export", { headers });
  if (!response.ok) throw await refusalIn(response);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: "rally-data.json" }).click();
  URL.revokeObjectURL(href);
});

onClick("#delete", async () => {
  if (confirm("Delete your account and all of your results? This cannot be undone.")) {
    await leave("", "Your account has been deleted.");
  }
});

load().catch((error) => say(error.message));
