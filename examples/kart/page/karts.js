// A kart and its driver, as boxes.

/** @import { Camera, Face, Shape } from "./camera.js" */
/** @import { Kart } from "./memory.js" */
/** @typedef {Pick<Kart, "x" | "y" | "height" | "heading"> & Partial<Kart>} Placed */

const TYRE = [250, 20, 14];
const WHITE = [40, 60, 96];
const STEEL = [245, 12, 42];

/** Each is its middle and half its size, as ahead, right and up, then a colour. @param {number[]} paint */
const boxes = (paint) => [
  ...[-1, 1].flatMap((side) => [
    [[0.8, side * 0.7, 0.24], [0.24, 0.14, 0.24], TYRE],
    [[-0.7, side * 0.75, 0.3], [0.3, 0.2, 0.3], TYRE],
    [[-1.02, side * 0.25, 0.42], [0.12, 0.08, 0.08], STEEL],
  ]),
  [[0.85, 0, 0.3], [0.45, 0.36, 0.12], paint],
  [[-0.2, 0, 0.36], [0.68, 0.52, 0.18], paint],
  [[-0.25, 0, 0.75], [0.18, 0.3, 0.22], [228, 70, 56]],
  [[-0.22, 0, 1.17], [0.21, 0.2, 0.2], WHITE],
  [[-0.98, 0, 0.82], [0.16, 0.68, 0.04], paint],
];

// The corners of a box's top and sides, and how much light each gets.
const SIDES = [
  { corners: [4, 5, 7, 6], axis: 2, light: 1 },
  { corners: [0, 2, 6, 4], axis: 0, light: 0.8 },
  { corners: [1, 3, 7, 5], axis: 0, light: 0.8 },
  { corners: [0, 1, 5, 4], axis: 1, light: 0.66 },
  { corners: [2, 3, 7, 6], axis: 1, light: 0.66 },
];

/** Gives the world's point for one of the kart's own. It leans out of a slide. @param {Placed} kart */
function placesOn({ x, y, height, heading, slide = 0 }) {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return (/** @type {number[]} */ [ahead, right, up]) => {
    const leaned = right + 0.02 * slide * up;
    return [x + ahead * cos - leaned * sin, y + ahead * sin + leaned * cos, height + up];
  };
}

/** Flames, sparks and spray. @param {Placed} kart @returns {Face[]} */
function effects(kart) {
  const { boostTicks = 0, charge = 0, surface, height, ground = 0, speed = 0 } = kart;
  const at = placesOn(kart);
  /** @param {string} colour @param {number} right @param {number} size */
  const scatter = (colour, right, size) =>
    Array.from({ length: 10 }, (_, n) => {
      const [back, side, up] = [-1 - Math.random(), (n % 2 ? right : -right) * (0.8 + Math.random() / 2), Math.random() * 0.6];
      return { colour, points: [[back, side - size, up], [back, side, up + size], [back, side + size, up], [back, side, up - size]].map(at) };
    });
  const flames = [-0.25, 0.25].map((side) => ({
    colour: "#ffb52e",
    points: [[-1.15, side - 0.16, 0.46], [-1.15, side + 0.16, 0.46], [-2.2 - Math.random(), side, 0.36]].map(at),
  }));
  const isWading = surface === "water" && height < ground + 0.2 && speed > 3;
  return [
    ...(boostTicks > 0 ? flames : []),
    ...(charge > 0.15 ? scatter(charge >= 1 ? "#62e3ff" : "#fff09a", 0.85, 0.04 + 0.04 * charge) : []),
    ...(isWading ? scatter("#e8fdff", 1, 0.16) : []),
  ];
}

/** @param {Placed} kart @param {number} hue @param {Camera} camera @returns {Shape} */
export function kartShape(kart, hue, camera) {
  const at = placesOn(kart);
  const distance = (/** @type {number[]} */ [x, y, height]) => Math.hypot(x - camera.x, y - camera.y, height - camera.height);
  const parts = boxes([hue, 90, 60]).sort(([a], [b]) => distance(at(b)) - distance(at(a)));
  const faces = parts.flatMap(([middle, half, [h, s, l]]) => {
    const corner = (/** @type {number} */ bits) => at(middle.map((value, axis) => value + (bits & (1 << axis) ? half[axis] : -half[axis])));
    const facing = SIDES.filter(({ corners: [bits], axis }) => {
      const outward = (/** @type {number} */ by) => at(middle.with(axis, middle[axis] + (bits & (1 << axis) ? 1 : -1) * (half[axis] + by)));
      return distance(outward(0.01)) < distance(outward(0));
    });
    return facing.map(({ corners, light }) => ({ colour: `hsl(${h} ${s}% ${l * light}%)`, points: corners.map(corner) }));
  });
  const under = placesOn({ ...kart, height: kart.ground ?? kart.height });
  const shadow = { colour: "#0004", points: [[1.3, -0.8, 0], [1.3, 0.8, 0], [-1.2, 1.05, 0], [-1.2, -1.05, 0]].map(under) };
  return { x: kart.x, y: kart.y, top: kart.height + 1.8, nearer: 6, faces: [shadow, ...faces, ...effects(kart)] };
}
