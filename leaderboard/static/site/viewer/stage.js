// Draws the track, with each lap's truck where it was at one moment.

/** @typedef {import("./timeline.js").Timeline} Timeline */

const FOLLOWED_UNITS = 1100;
const TRUCK = new Path2D("M26 0 14 13H-22V-13H14z");

/** @param {HTMLCanvasElement} canvas @param {{id: string, bounds: number[]}} track */
export async function openStage(canvas, track) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const map = Object.assign(new Image(), { src: `/api/v1/tracks/${track.id}/minimap.svg` });
  await map.decode();
  const [west, north, east, south] = track.bounds;
  const style = getComputedStyle(canvas);

  /** @param {Timeline} lap @param {Timeline | null} rival @param {number} ms @param {boolean} whole */
  return (lap, rival, ms, whole) => {
    const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
    const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
    const centre = whole ? { x: (west + east) / 2, y: (north + south) / 2 } : lap.poseAt(ms);
    const scale = whole
      ? Math.min(width / (east - west), height / (south - north))
      : Math.max(width, height) / FOLLOWED_UNITS;
    pen.setTransform(scale, 0, 0, scale, width / 2 - centre.x * scale, height / 2 - centre.y * scale);
    pen.drawImage(map, west, north, east - west, south - north);
    for (const each of rival ? [rival, lap] : [lap]) {
      const { x, y, angle } = each.poseAt(ms);
      pen.save();
      pen.translate(x, y);
      pen.rotate(angle);
      if (whole) pen.scale(2.5, 2.5);
      pen.fillStyle = style.getPropertyValue(each === lap ? "--viewer-lap" : "--viewer-rival");
      pen.lineWidth = 3;
      pen.fill(TRUCK);
      pen.stroke(TRUCK);
      pen.restore();
    }
  };
}
