// Draws flat polygons in perspective on a 2D canvas, from far to near.

/** @typedef {number[]} Point x, y and height, in metres */
/** @typedef {{colour: string, points: Point[]}} Face */
/** @typedef {{x: number, y: number, faces: Face[], nearer?: number, alpha?: number, label?: string, top?: number}} Shape */

const NEAR = 0.6;
const FAR = 260;
const FADE = 70;

export class Camera {
  x = 0;
  y = 0;
  height = 0;
  heading = 0;
  cos = 1;
  sin = 0;
  focal = 1;
  horizon = 0;

  /** @param {CanvasRenderingContext2D} pen */
  constructor(pen) {
    this.pen = pen;
  }

  /** @param {number} heading */
  turnTo(heading) {
    Object.assign(this, { heading, cos: Math.cos(heading), sin: Math.sin(heading) });
  }

  /** As right, up and ahead of the camera. @param {Point} point */
  see([x, y, height]) {
    const { cos, sin } = this;
    return [(y - this.y) * cos - (x - this.x) * sin, height - this.height, (x - this.x) * cos + (y - this.y) * sin];
  }

  /** @param {Point} seen @returns {[number, number]} */
  project([right, up, ahead]) {
    return [this.pen.canvas.width / 2 + (right * this.focal) / ahead, this.horizon - (up * this.focal) / ahead];
  }

  /** The part that is behind the camera is cut off. @param {Face} face */
  fill({ colour, points }) {
    const { pen } = this;
    const seen = points.map((point) => this.see(point));
    pen.beginPath();
    for (let index = 0; index < seen.length; index++) {
      const from = seen[index];
      const to = seen[(index + 1) % seen.length];
      const share = (NEAR - from[2]) / (to[2] - from[2]);
      if (from[2] >= NEAR) pen.lineTo(...this.project(from));
      if (share > 0 && share < 1) pen.lineTo(...this.project(from.map((value, axis) => value + share * (to[axis] - value))));
    }
    pen.fillStyle = colour;
    pen.fill();
  }

  /** A shape's `nearer` moves it forward in the order, so that the road under it does not cover it. @param {Shape[]} shapes */
  draw(shapes) {
    const { pen } = this;
    const spread = pen.canvas.width / 2 / this.focal;
    const inView = shapes
      .map((shape) => ({ shape, seen: this.see([shape.x, shape.y, shape.top ?? 0]) }))
      .filter(({ seen: [right, , ahead] }) => ahead > -16 && ahead < FAR && Math.abs(right) < ahead * spread + 40)
      .map((each) => ({ ...each, order: Math.hypot(each.seen[0], each.seen[2]) - (each.shape.nearer ?? 0) }));
    for (const { shape, seen } of inView.sort((a, b) => b.order - a.order)) {
      pen.globalAlpha = (shape.alpha ?? 1) * Math.min(1, (FAR - seen[2]) / FADE);
      for (const face of shape.faces) this.fill(face);
      if (!shape.label || seen[2] < 9 || seen[2] > 70) continue;
      pen.globalAlpha = 1;
      pen.fillStyle = "#fff";
      pen.fillText(shape.label, ...this.project(seen));
    }
    pen.globalAlpha = 1;
  }
}
