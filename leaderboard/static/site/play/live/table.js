// The lobby's table: who is online and ready, the latest heat's results, and everyone's points.

/** @import { HeatResult, HeatResults, Lobby, LobbyPlayer, PlayerRef } from "../../../client/rally.js" */
import { clock } from "../../clock.js";
import { element } from "../../element.js";
import { part } from "../page.js";
import { playerMarks, tag } from "../wording.js";

/** @type {Record<HeatResult["status"], string>} */
const WORDS = {
  racing: "racing",
  pending: "checking",
  finished: "",
  late: "late",
  rejected: "rejected",
  disqualified: "disqualified",
  did_not_finish: "no finish",
};

/** A time is shown only once it is verified. @param {HeatResult | undefined} result */
export function resultText(result) {
  if (!result) return "";
  return result.status === "finished" ? clock(Number(result.time_ms)) : WORDS[result.status];
}

/** @param {PlayerRef} player @param {LobbyPlayer | undefined} member @param {Lobby} room */
function nameCell(player, member, room) {
  const presence = !member ? "left" : member.ready ? "ready" : member.online ? "online" : "offline";
  const maker = !room.public && player.id === room.maker ? [tag("maker"), " "] : [];
  const mark = Object.assign(tag(presence), { title: presence });
  return element("td", {}, element("div", {}, ...playerMarks(player), ...maker, mark));
}

/** @param {HeatResult | undefined} result */
function timeCell(result) {
  const parts = result?.status === "late" ? [tag("late"), ` ${clock(Number(result.time_ms))}`] : [resultText(result)];
  return element("td", { className: result?.status === "finished" ? "time" : "muted" }, ...parts);
}

/** @param {Lobby} room @param {HeatResults | null} heat @param {number | undefined} me */
export function showTable(room, heat, me) {
  const members = new Map(room.players.map((player) => [player.id, player]));
  /** @param {PlayerRef} player @param {HeatResult} [result] */
  function row(player, result) {
    const member = members.get(player.id);
    const gain = result?.points ? element("small", { className: "ahead" }, `+${result.points} `) : "";
    const cells = [
      element("td", {}, `${result?.place ?? ""}`),
      nameCell(player, member, room),
      timeCell(result),
      element("td", {}, gain, element("b", {}, `${member?.points ?? ""}`)),
    ];
    return element("tr", { className: player.id === me ? "me" : "" }, ...cells);
  }
  const results = heat?.results ?? [];
  const others = room.players
    .filter(({ id }) => !results.some(({ player }) => player.id === id))
    .sort((a, b) => Number(b.online) - Number(a.online));
  part("late-note").hidden = !results.some(({ player, status }) => player.id === me && status === "late");
  const table = part("players");
  table.classList.toggle("before-heats", !heat);
  part("heat-name").textContent = `Heat ${heat?.number ?? 1}`;
  table
    .querySelector("tbody")
    ?.replaceChildren(...results.map((result) => row(result.player, result)), ...others.map((player) => row(player)));
}
