// The road, its ramps and water, the palms and the arch, as shapes.

/** @import { Face, Shape } from "./camera.js" */
/** @import { Piece } from "./memory.js" */

const VERGE = 3; // as in kart.c
const PAD_HALF_WIDTH = 3;
const OVERLAP = 1.06; // Neighbours overlap, or a hairline would show between them.
const COLOURS = {
  tarmac: ["#4d4a68", "#484562"],
  pad: ["#4d4a68", "#484562"],
  ramp: ["#ffc53d", "#f2a324"],
  water: ["#27bfd8", "#3ccde0"],
  grass: ["#5fbf62", "#56b45c"],
  kerb: ["#ff5d6c", "#fff4e6"],
  barrier: ["#fff4e6", "#3f6fe0"],
};

/** Gives the point that is a share along a piece, to its right and above it. @param {Piece} piece @param {Piece} next */
function placesOn(piece, next) {
  return (/** @type {number} */ share, /** @type {number} */ side, up = 0) => {
    const mix = (/** @type {"x" | "y" | "dx" | "dy"} */ key) => piece[key] + share * (next[key] - piece[key]);
    return [mix("x") - side * mix("dy"), mix("y") + side * mix("dx"), piece.height + share * piece.length * piece.slope + up];
  };
}

/** @param {Piece} piece @param {Piece} next @param {number} index @returns {Shape} */
function roadShape(piece, next, index) {
  const at = placesOn(piece, next);
  const [near, far, stripe] = [piece.halfWidth, next.halfWidth, index % 2];
  /** @param {string} colour @param {number} left @param {number} right @returns {Face} */
  const patch = (colour, left, right, from = 0, to = OVERLAP) => ({ colour, points: [at(from, left), at(from, right), at(to, right), at(to, left)] });
  /** Between two lines along the road, each a distance out from its edge and a height. @param {string} colour @param {number[]} a @param {number[]} b */
  const onBothSides = (colour, [outA, upA], [outB, upB]) =>
    [-1, 1].map((side) => ({
      colour,
      points: [at(0, side * (near + outA), upA), at(0, side * (near + outB), upB), at(OVERLAP, side * (far + outB), upB), at(OVERLAP, side * (far + outA), upA)],
    }));

  const wall = VERGE + 0.9;
  const spans = piece.surface === "water" || piece.surface === "ramp";
  const width = Math.max(near, far) + (spans ? wall : 0);
  const faces = [
    ...onBothSides("#49a558", [wall, 0], [wall + 1.6 * piece.height, -piece.height]),
    patch(COLOURS[piece.surface][stripe], -width, width),
  ];
  if (!spans) {
    faces.push(...onBothSides(COLOURS.grass[stripe], [0, 0], [wall, 0]), ...onBothSides(COLOURS.kerb[stripe], [-0.7, 0], [0, 0]));
  }
  if (index === 0) {
    for (let square = 0; square < 2 * Math.round(near); square++) {
      faces.push(patch("#fff4e6", square - near, square - near + 1, (square % 2) / 4, (square % 2) / 4 + 0.25));
    }
  } else if (piece.surface === "pad") {
    const arrow = [at(0.1, -2.4), at(0.6, 0), at(0.1, 2.4), at(0.45, 2.4), at(0.95, 0), at(0.45, -2.4)];
    faces.push(patch("#ff7a2f", -PAD_HALF_WIDTH, PAD_HALF_WIDTH), { colour: "#fff09a", points: arrow });
  } else if (!spans && index % 3 === 0) {
    faces.push(patch("#e9e2f5", -0.13, 0.13, 0.1, 0.9));
  }
  faces.push(...onBothSides(COLOURS.barrier[(index >> 1) % 2], [wall, 0], [wall, 0.9]));
  const [x, y] = at(0.5, 0);
  return { x, y, faces };
}

/** @param {number[]} foot @param {number} turn @returns {Shape} */
function palm([x, y, ground], turn) {
  const [topX, topY, top] = [x + Math.cos(turn), y + Math.sin(turn), ground + 8 + 2 * Math.sin(3 * turn)];
  const faces = [[0.4, 0], [0, 0.4]].map(([dx, dy]) => ({
    colour: dx ? "#8a5a44" : "#a06c4c",
    points: [[x - dx, y - dy, ground], [x + dx, y + dy, ground], [topX + dx / 2, topY + dy / 2, top], [topX - dx / 2, topY - dy / 2, top]],
  }));
  for (let leaf = 0; leaf < 7; leaf++) {
    const out = (/** @type {number} */ reach, /** @type {number} */ up, angle = turn + leaf * 0.9) => [topX + reach * Math.cos(angle), topY + reach * Math.sin(angle), top + up];
    faces.push({ colour: leaf % 2 ? "#1f8a5b" : "#2fa866", points: [out(0, 0), out(2.2, 1.2), out(4.6, -1.4), out(2, 0, turn + leaf * 0.9 + 0.3)] });
  }
  return { x, y, faces };
}

/** @param {Piece} piece @param {Piece} next @param {string[]} colours @returns {Shape} */
function arch(piece, next, colours) {
  const [at, half] = [placesOn(piece, next), piece.halfWidth + VERGE + 1.5];
  /** @param {string} colour @param {number} left @param {number} width @param {number} low @param {number} high */
  const panel = (colour, left, width, low, high) => ({ colour, points: [at(0, left, low), at(0, left + width, low), at(0, left + width, high), at(0, left, high)] });
  const faces = [panel("#2b2660", -half, 0.6, 0, 7), panel("#2b2660", half - 0.6, 0.6, 0, 7)];
  for (let square = 0; square < 48; square++) {
    const [column, row] = [square >> 1, square % 2];
    faces.push(panel(colours[(column + row) % 2], -half + (column * half) / 12, half / 12, 7 + row, 8 + row));
  }
  return { x: piece.x, y: piece.y, faces, nearer: 4 };
}

/** @param {Piece} piece @returns {Shape[]} */
function lagoon({ x, y, dx, dy }) {
  const ring = (/** @type {number} */ along, /** @type {number} */ across) =>
    Array.from({ length: 24 }, (_, n) => {
      const [ahead, side] = [along * Math.cos(n * 0.2618), across * Math.sin(n * 0.2618)];
      return [x + ahead * dx - side * dy, y + ahead * dy + side * dx, 0];
    });
  return [{ x, y, nearer: -400, faces: [{ colour: "#f7dfa0", points: ring(17, 44) }, { colour: COLOURS.water[0], points: ring(13, 39) }] }];
}

/** @param {Piece[]} road @returns {Shape[]} */
export function landscape(road) {
  return road.flatMap((piece, index) => {
    const next = road[(index + 1) % road.length];
    const shapes = [roadShape(piece, next, index)];
    if (index % (road.length / 4) === 0) shapes.push(arch(piece, next, index ? ["#ffd23f", "#ff7a2f"] : ["#fff4e6", "#2b2660"]));
    if (piece.surface === "water" && road.at(index - 3)?.surface === "water" && road.at(index - 4)?.surface !== "water") shapes.push(...lagoon(piece));
    if (piece.surface === "tarmac" && index % 3 === 1) {
      const out = 3 + ((index * 7) % 11);
      const side = (index % 2 ? 1 : -1) * (piece.halfWidth + VERGE + out);
      shapes.push(palm(placesOn(piece, next)(0, side, -Math.min(piece.height, out / 1.6)), index));
    }
    return shapes;
  });
}
