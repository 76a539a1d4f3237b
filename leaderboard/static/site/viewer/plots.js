// The plots of speed and of time gained, against distance along the track.

/** @typedef {import("./timeline.js").Timeline} Timeline */

const WIDTH = 1000;
const HEIGHT = 100;
const STEPS = 250;
const HEADROOM = 1.1;
const LEAST_RANGE_MS = 100;

/** @param {string} name @param {string} outline */
function path(name, outline) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "path");
  element.setAttribute("class", name);
  element.setAttribute("d", outline);
  return element;
}

/** @param {number[]} ys */
function points(ys) {
  return ys.map((y, step) => `${(step * WIDTH) / STEPS} ${y.toFixed(1)}`).join(" ");
}

export class Plot {
  /**
   * @param {HTMLElement} figure
   * @param {number} distance The length of the race, over all its laps.
   * @param {(distance: number) => void} seek Called as the plot is clicked or dragged over.
   */
  constructor(figure, distance, seek) {
    this.figure = figure;
    this.distance = distance;
    this.svg = /** @type {SVGSVGElement} */ (figure.querySelector("svg"));
    this.note = /** @type {HTMLElement} */ (figure.querySelector("figcaption span"));
    this.cursor = path("cursor", `M0 0V${HEIGHT}`);
    /** @param {PointerEvent} event */
    const point = (event) => {
      const box = this.svg.getBoundingClientRect();
      if (event.buttons === 1) seek((distance * (event.clientX - box.left)) / box.width);
    };
    this.svg.addEventListener("pointerdown", point);
    this.svg.addEventListener("pointermove", point);
  }

  /** @param {(distance: number) => number} read */
  #along(read) {
    return Array.from({ length: STEPS + 1 }, (_, step) => read((step * this.distance) / STEPS));
  }

  /** @param {Timeline} lap @param {Timeline | null} rival */
  showSpeeds(lap, rival) {
    const [own, other] = [lap, rival].map((each) => (each ? this.#along((at) => each.speedAt(at)) : []));
    const top = HEADROOM * (Math.max(...own, ...other) || 1);
    /** @param {string} name @param {number[]} speeds */
    const line = (name, speeds) => path(name, `M${points(speeds.map((speed) => HEIGHT * (1 - speed / top)))}`);
    this.svg.replaceChildren(...(rival ? [line("rival", other)] : []), line("lap", own), this.cursor);
    const fastest = Math.max(...own);
    this.note.textContent = `top ${fastest < 100 ? Number(fastest.toPrecision(3)) : Math.round(fastest)} units/s`;
  }

  /** @param {Timeline} lap @param {Timeline | null} rival */
  showLead(lap, rival) {
    this.figure.hidden = !rival;
    if (!rival) return;
    const leads = this.#along((at) => lap.leadMs(rival, at));
    const [most, least] = [Math.max(0, ...leads), Math.min(0, ...leads)];
    const scale = HEIGHT / HEADROOM / Math.max(most - least, LEAST_RANGE_MS);
    const zero = (HEIGHT + (most + least) * scale) / 2;
    /** @param {string} name @param {(a: number, b: number) => number} side */
    const area = (name, side) =>
      path(name, `M0 ${zero} ${points(leads.map((ms) => zero - side(ms, 0) * scale))}V${zero}z`);
    const axis = path("zero", `M0 ${zero}H${WIDTH}`);
    this.svg.replaceChildren(area("ahead", Math.max), area("behind", Math.min), axis, this.cursor);
    const [ahead, behind] = [most, -least].map((ms) => (Math.abs(ms) / 1000).toFixed(2));
    this.note.textContent = `up to ${ahead} s ahead, ${behind} s behind`;
  }

  /** @param {number} distance */
  point(distance) {
    const share = Math.min(Math.max(distance / this.distance, 0), 1);
    this.cursor.setAttribute("transform", `translate(${share * WIDTH})`);
  }
}
