// A circuit: tarmac, kerbs, verge and barrier, shaded by its hills, with a bridge over a tunnel if it crosses itself.

/** @import { CircuitTrack } from "../../client/rally.js" */
/** @import { Road } from "./road.js" */
/** @import { Ground, Pen, View } from "./scene.js" */
import { drawTiles, loadTile } from "./dirt.js";
import { drawArrows, drawCheckpoint, drawStart, isInView, WHITE } from "./markings.js";
import { CIRCUIT_UNIT } from "./road.js";
import { plantTrees } from "./trees.js";

const VERGE = 50;
/** The barrier stops a truck's centre, so it is drawn half a truck further out. */
const CLEARANCE = 14;
const POINTS_PER_ARROW = 10;

/** @param {CircuitTrack} track @param {Road} road @returns {Promise<Ground>} */
export async function circuitGround(track, road) {
  const grass = await loadTile(1, "dirt", 0);
  const count = track.points.length;
  const edge = track.half_width * CIRCUIT_UNIT;
  const barrier = edge + VERGE + CLEARANCE;
  const drawTrees = plantTrees(road, barrier);
  const all = track.points.map((_, index) => index);
  /** How many points lie between an index and the middle of an arm. @param {number[] | null} arm @param {number} index */
  const apart = (arm, index) => {
    if (!arm) return Infinity;
    const ahead = (((index - (arm[0] + arm[1]) / 2) % count) + count) % count;
    return Math.min(ahead, count - ahead);
  };
  const reach = track.bridge ? (track.bridge[1] - track.bridge[0]) / 2 : 0;
  const isHigh = (/** @type {number} */ index) => apart(track.bridge, index) < apart(track.tunnel, index);
  const isDeck = (/** @type {number} */ span) => apart(track.bridge, span + 0.5) < reach + 2;
  const lowest = Math.min(...track.points.map((point) => point[1]));
  const height = (/** @type {number} */ index) => track.points[(index + count) % count][1] - lowest;

  /** @param {number} index @param {number} right @returns {[number, number]} */
  function beside(index, right) {
    const [{ x, y }, [dx, dy]] = [road.point(index), track.tangents[index % count]];
    return [x - right * dy, y + right * dx];
  }

  /**
   * Fills a strip, between two distances right of the centre line, along the spans that start at `spans`.
   * @param {Pen} pen @param {number[]} spans @param {string} colour @param {number} from @param {number} to
   */
  function strip(pen, spans, colour, from, to) {
    pen.fillStyle = colour;
    let first = 0;
    spans.forEach((span, at) => {
      if ((span + 1) % count === spans[at + 1]) return;
      const [start, end] = [spans[first], spans[first] + at - first + 1];
      pen.beginPath();
      for (let index = start; index <= end; index++) pen.lineTo(...beside(index, from));
      for (let index = end; index >= start; index--) pen.lineTo(...beside(index, to));
      pen.fill();
      first = at + 1;
    });
  }

  /** @param {Pen} pen @param {View} view @param {number[]} spans */
  function pave(pen, view, spans) {
    /** @param {number[]} some @param {string} colour @param {number} from @param {number} to */
    const sides = (some, colour, from, to) => {
      strip(pen, some, colour, from, to);
      strip(pen, some, colour, -to, -from);
    };
    /** @param {number} period @param {number} length */
    const dashes = (period, length) => spans.filter((span) => span % period < length);
    const deck = spans.filter(isDeck);
    sides(spans, "#c2a56f", edge, barrier);
    sides(deck, "#a3a6ad", edge, barrier);
    strip(pen, spans, "#474b54", -edge, edge);
    sides(spans, WHITE, edge - 3, edge + 12);
    sides(dashes(2, 1), "#d23b2e", edge, edge + 12);
    sides(spans, "#00000030", barrier - 6, barrier);
    sides(spans, "#2b2e36", barrier - 1, barrier + 12);
    sides(spans, "#e4e7ea", barrier + 1, barrier + 10);
    sides(dashes(6, 3), "#2f6fd0", barrier + 1, barrier + 10);
    for (const span of spans) {
      // A climb faces the light and a descent is in shade. High ground is a little lighter too.
      const slope = ((height(span + 2) - height(span - 1)) * CIRCUIT_UNIT) / (3 * road.spacing);
      const light = Math.max(-0.3, Math.min(0.2, slope * 0.6 + height(span) / 250));
      if (Math.abs(light) < 0.004) continue;
      strip(pen, [span], light > 0 ? `rgb(255 250 235 / ${light})` : `rgb(5 8 25 / ${-light})`, -barrier, barrier);
    }
    const arrows = spans.filter((span) => span % POINTS_PER_ARROW === 5 && span < count - POINTS_PER_ARROW);
    drawArrows(
      pen,
      view,
      arrows.map((span) => road.point(span)),
    );
  }

  /** @param {Pen} pen @param {(index: number) => boolean} isHere */
  function mark(pen, isHere) {
    track.gates.forEach(({ point }, gate) => {
      if (!isHere(point)) return;
      if (gate) drawCheckpoint(pen, road.gates[gate], barrier + 5);
      else drawStart(pen, road.gates[0], track.grid, edge);
    });
  }

  const seen = (/** @type {View} */ view, /** @type {number[]} */ spans) =>
    spans.filter((span) => isInView(view, road.point(span), barrier + 2 * road.spacing + 60));
  const deckSpans = all.filter(isDeck);
  // From one end of the deck round to the other, and a span under each end so that no seam shows.
  const lastOfDeck = deckSpans.at(-1) ?? 0;
  const groundSpans = all.slice(Math.max(deckSpans.length - 2, 0)).map((_, at) => (lastOfDeck + at) % count);

  /** It swells towards the middle of the deck, and softens outwards. @param {Pen} pen */
  function drawShadow(pen) {
    pen.fillStyle = "#0508141a";
    for (let spread = 15; spread <= 90; spread += 15) {
      pen.beginPath();
      for (const side of [-1, 1]) {
        for (const [at, index] of (side < 0 ? deckSpans : deckSpans.toReversed()).entries()) {
          const swell = Math.sin((Math.PI * at) / (deckSpans.length - 1));
          pen.lineTo(...beside(index, side * (barrier + spread * swell)));
        }
      }
      pen.fill();
    }
  }

  return {
    draw(pen, view) {
      drawTiles(pen, view, () => grass);
      drawTrees(pen, view);
      const spans = seen(view, groundSpans);
      strip(pen, spans, "#0c200c30", -barrier - 22, barrier + 22);
      pave(pen, view, spans);
      mark(pen, (index) => !isDeck(index));
    },
    drawDeck(pen, view) {
      const spans = seen(view, deckSpans);
      if (spans.length) drawShadow(pen);
      pave(pen, view, spans);
      mark(pen, isDeck);
    },
    isHigh: (progress) => isHigh(progress / road.spacing),
    isCovered: (progress) => apart(track.tunnel, progress / road.spacing) < reach + 1,
  };
}
