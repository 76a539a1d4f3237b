// Trees beside a circuit, whose plain grass would give no sense of speed. The same circuit has the same trees.

/** @import { Road } from "./road.js" */
/** @import { Pen, View } from "./scene.js" */
import { disc, isInView } from "./markings.js";

const SPRITE_PX = 160;
const LARGEST = 130;
const DEPTH = 330;

/** From 0 to 1, with no pattern to see. @param {number} n */
function jumble(n) {
  return Math.abs(Math.sin(n * 91.7) * 4375.85) % 1;
}

function paintTree() {
  const sprite = Object.assign(document.createElement("canvas"), { width: SPRITE_PX, height: SPRITE_PX });
  const pen = /** @type {Pen} */ (sprite.getContext("2d"));
  pen.translate(SPRITE_PX / 2, SPRITE_PX / 2);
  disc(pen, "#0c200c4d", 12, 14, 58);
  /** @type {[colour: string, shift: number, radius: number][]} */
  const layers = [
    ["#17451f", 0, 22],
    ["#22622b", -3, 17],
    ["#2f7a35", -6, 11],
    ["#56a04a", -9, 4],
  ];
  for (const [colour, shift, radius] of layers) {
    for (let tuft = 0; tuft < 16; tuft++) {
      const [angle, reach] = [tuft * 2.4, 10 * Math.sqrt(tuft)];
      disc(pen, colour, Math.cos(angle) * reach + shift, Math.sin(angle) * reach + shift, radius);
    }
  }
  return sprite;
}

/** @param {Road} road @param {number} barrier how far the barrier is from the middle of the road */
export function plantTrees(road, barrier) {
  const sprite = paintTree();
  const trees = road.points
    .map(({ x, y, heading }, index) => {
      const right = (jumble(index) < 0.5 ? -1 : 1) * (barrier + LARGEST / 2 + jumble(index + 0.3) * DEPTH);
      const size = LARGEST * (0.45 + 0.55 * jumble(index + 0.6));
      return { x: x - right * Math.sin(heading), y: y + right * Math.cos(heading), size };
    })
    .filter(({ x, y, size }) =>
      road.points.every((point) => Math.hypot(point.x - x, point.y - y) > barrier + size / 2 + 15),
    );

  /** @param {Pen} pen @param {View} view */
  return (pen, view) => {
    for (const tree of trees) {
      const { x, y, size } = tree;
      if (isInView(view, tree, size / 2)) pen.drawImage(sprite, x - size / 2, y - size / 2, size, size);
    }
  };
}
