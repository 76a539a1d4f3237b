// A dirt track: the painted tiles, with their markings.

/** @import { DirtTrack } from "../../client/rally.js" */
/** @import { Road } from "./road.js" */
/** @import { Ground, Pen, View } from "./scene.js" */
import { drawArrows, drawCheckpoint, drawStart } from "./markings.js";
import { TILE } from "./road.js";

const HALF_WIDTH = 112;

/** @param {number} maskSet @param {string} surface @param {number} code */
export async function loadTile(maskSet, surface, code) {
  const response = await fetch(new URL(`../../tiles/${maskSet}/${surface}/${code}.png`, import.meta.url));
  if (!response.ok) throw new Error("The track's art could not be loaded.");
  return createImageBitmap(await response.blob());
}

/** @param {Pen} pen @param {View} view @param {(column: number, row: number) => ImageBitmap} artAt */
export function drawTiles(pen, view, artAt) {
  const side = TILE + 1 / view.scale; // A pixel of overlap, or the seams would show.
  for (let row = Math.floor(view.north / TILE); row * TILE < view.south; row++) {
    for (let column = Math.floor(view.west / TILE); column * TILE < view.east; column++) {
      pen.drawImage(artAt(column, row), column * TILE, row * TILE, side, side);
    }
  }
}

/** @param {DirtTrack} track @param {Road} road @returns {Promise<Ground>} */
export async function dirtGround(track, road) {
  /** @type {Record<string, Promise<ImageBitmap>>} */
  const loading = {};
  const [grass, ...art] = await Promise.all(
    [{ surface: "dirt", code: 0 }, ...track.tiles].map(({ surface, code }) => {
      loading[surface + code] ??= loadTile(track.mask_set, surface, code);
      return loading[surface + code];
    }),
  );
  const laid = new Map(track.tiles.map(({ x, y }, index) => [`${x} ${y}`, art[index]]));
  return {
    draw(pen, view) {
      drawTiles(pen, view, (column, row) => laid.get(`${column} ${row}`) ?? grass);
      drawArrows(pen, view, road.points.filter((_, index) => index % 8 === 4).slice(0, -1));
      drawStart(pen, road.gates[0], track.grid, HALF_WIDTH);
      for (const gate of road.gates.slice(1)) drawCheckpoint(pen, gate, HALF_WIDTH + 14);
    },
    isHigh: () => false,
    isCovered: () => false,
  };
}
