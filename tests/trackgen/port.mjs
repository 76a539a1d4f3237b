// Both generators, as docs/spec/tracks.md states them. Reads a list of specs and prints their tracks.
import { readFileSync } from "node:fs";

const { abs, floor, imul, max, min, sqrt } = Math;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const mod = (a, m) => ((a % m) + m) % m;
const at = (list, i) => list[mod(i, list.length)];
const startAt = (list, k) => list.map((_, i) => at(list, i + k));
const least = (scores) => scores.indexOf(min(...scores));
const SLOTS = times(8, (s) => [45 + 80 * floor(s / 2), s % 2 ? 45 : -45]);

function stream(seed) {
  let state = seed;
  if (typeof seed === "string") {
    state = 0x811c9dc5;
    for (const byte of new TextEncoder().encode(seed)) state = imul(state ^ byte, 0x01000193);
  }
  function word() {
    state = (state + 0x6d2b79f5) | 0;
    let t = imul(state ^ (state >>> 15), state | 1);
    t ^= t + imul(t ^ (t >>> 7), t | 61);
    return (t ^ (t >>> 14)) >>> 0;
  }
  return {
    integer: (low, high) => low + floor((word() * (high - low + 1)) / 2 ** 32),
    real: (low, high) => low + (high - low) * (word() / 2 ** 32),
  };
}

function loop({ integer }) {
  const target = integer(32, 44);
  const cells = [[0, 0], [1, 0], [1, 1], [0, 1]];
  while (cells.length < target) {
    const e = integer(0, cells.length - 1);
    const [a, b] = [cells[e], at(cells, e + 1)];
    const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
    const step = integer(0, 1) ? [-dy, dx] : [dy, -dx];
    const pair = [a, b].map(([x, y]) => [x + step[0], y + step[1]]);
    if (!pair.some((p) => cells.some((c) => c[0] === p[0] && c[1] === p[1]))) {
      cells.splice(e + 1, 0, ...pair);
    }
  }
  const link = ([x, y], [toX, toY]) => (toY < y ? 1 : toX > x ? 2 : toY > y ? 4 : 8);
  const [west, north] = [0, 1].map((axis) => min(...cells.map((cell) => cell[axis])));
  const tiles = cells.map((cell, i) => ({
    x: cell[0] - west,
    y: cell[1] - north,
    code: link(cell, at(cells, i - 1)) + link(cell, at(cells, i + 1)),
    surface: "dirt",
  }));
  const runs = tiles.map((_, i) => startAt(tiles, i).findIndex((t) => t.code % 5));
  const longest = max(...runs);
  return longest ? startAt(tiles, runs.indexOf(longest) + longest) : loop({ integer });
}

function dirt(spec) {
  const random = stream(spec.seed);
  const tiles = loop(random);
  const n = tiles.length;
  for (let done = 2; spec.surfaces && n - done - 2 >= 3; ) {
    const all = ["dirt", "dirt", "tarmac", "tarmac", "gravel", "mud", "ice"];
    const rest = all.filter((surface) => surface !== tiles[done - 1].surface);
    const surface = rest[random.integer(0, rest.length - 1)];
    times(random.integer(3, min(6, n - done - 2)), () => (tiles[done++].surface = surface));
  }
  const score = { tarmac: 0, dirt: 1, gravel: 2, mud: 3, ice: 4 };
  const total = tiles.reduce((sum, tile) => sum + score[tile.surface], 0);
  function seam(i, behind = 0, right = 0) {
    const [a, b] = [at(tiles, i - 1), tiles[i]];
    const [dx, dy] = [b.x - a.x, b.y - a.y];
    const x = (a.x + b.x + 1) * 180 - behind * dx - right * dy;
    const y = (a.y + b.y + 1) * 180 - behind * dy + right * dx;
    return { x, y, dx: dx * 4096, dy: dy * 4096 };
  }
  return {
    tiles,
    start_line: seam(0),
    checkpoint: seam(n / 2),
    grid: SLOTS.map((slot) => seam(0, ...slot)),
    distance: 360 * n,
    checkpoint_count: 1,
    bounds: [-180, -180, ...["x", "y"].map((axis) => max(...tiles.map((t) => t[axis])) * 360 + 540)],
    difficulty: 10 * total < 14 * n ? "easy" : 10 * total < 18 * n ? "medium" : "hard",
  };
}

function cos(turns) {
  const a = (turns - floor(turns + 0.5)) * 6.283185307179586;
  let v = 1;
  for (let k = 24; k >= 2; k -= 2) v = 1 - (v * (a * a)) / (k * (k - 1));
  return v;
}
const sin = (turns) => cos(turns - 0.25);
const round = (v, s = 1) => floor(v * s + 0.5) / s;
const point = (part) => [part(0), part(1), part(2)];
const minus = (p, q) => point((c) => p[c] - q[c]);
const ground = (p) => sqrt(p[0] * p[0] + p[2] * p[2]);
const chord = (P, i) => ground(minus(at(P, i + 1), P[i]));
const length = (P) => P.reduce((sum, _, i) => sum + chord(P, i), 0);

function resample(P) {
  const step = length(P) / P.length;
  let [j, reached] = [0, 0];
  return P.map((_, i) => {
    while (reached + chord(P, j) <= i * step) reached += chord(P, j++);
    const share = (i * step - reached) / chord(P, j);
    return point((c) => P[j][c] + (at(P, j + 1)[c] - P[j][c]) * share);
  });
}

// One pass through the numbered steps. Null means "redraw".
function road({ integer, real }, hills) {
  const [n, base, squash, turn] = [integer(9, 13), real(240, 320), real(0.72, 1), real(0, 1)];
  const halfWidth = integer(80, 105) / 10;
  const r = times(n, () => base * real(0.62, 1.36));
  const h = times(n, () => real(0, hills ? 24 : 0));
  const C = times(n, (i) => {
    const [u, v] = [r[i] * cos(i / n), r[i] * sin(i / n) * squash];
    return [u * cos(turn) - v * sin(turn), h[i], u * sin(turn) + v * cos(turn)];
  });
  const [N, H, W, R] = [40 * n, 20 * n, 5 * n, 4 * n];
  const apart = (i, j, m = N) => min(abs(i - j), m - abs(i - j));
  const spline = (i) => (part) => {
    const t = (i % 40) / 40;
    const [a, b, c, d] = [-1, 0, 1, 2].map((by) => at(C, floor(i / 40) + by)[part]);
    const [cubic, square] = [3 * (b - c) + d - a, 2 * a - 5 * b + 4 * c - d];
    return b + 0.5 * (((cubic * t + square) * t + (c - a)) * t);
  };
  let P = resample(times(N, (i) => point(spline(i))));

  P = startAt(P, least(times(H, (i) => ground(minus(P[i + H], P[i])))));
  const pull = minus(P[H], P[0]).map((v) => v * 0.5);
  const weight = (i, middle) => 1 - cos((max(W - apart(i, middle), 0) / W) * 0.25);
  P = P.map((p, i) => point((c) => p[c] + weight(i, 0) * pull[c] - weight(i, H) * pull[c]));
  P = resample([...P.slice(0, H + 1), ...P.slice(H + 1).reverse()]);
  const sides = (i, c) => at(P, i - 1)[c] + at(P, i + 1)[c];
  times(20, () => (P = P.map((p, i) => point((c) => sides(i, c) * 0.25 + p[c] * 0.5))));
  P = resample(P);

  const [step, barrier] = [length(P) / N, halfWidth + 5];
  const bend = P.map((p, i) => ground(point((c) => sides(i, c) - 2 * p[c])) / (step * step));
  const tightest = 1 / max(...bend);
  if (tightest < barrier + 4) return null;

  const clear = 2 * barrier + 4;
  function gap(i, j) {
    const [x, z] = [P[i][0] - P[j][0], P[i][2] - P[j][2]];
    return x * x + z * z;
  }
  const T = N / 4 + least(times(H, (j) => gap(0, N / 4 + j)));
  const overlaps = (i) => P.some((_, j) => gap(i, j) < clear * clear && apart(i, j) * step > 2 * clear);
  const reach = 1 + max(...times(N, (i) => (overlaps(i) ? min(apart(i, 0), apart(i, T)) : 0)));
  if (reach > floor(N / 32)) return null;

  for (const [middle, level] of [[0, P[0][1] + 12], [T, P[0][1]]]) {
    P.forEach((p, i) => {
      const down = min(max(apart(i, middle) - reach, 0), R) / R;
      p[1] += (level - p[1]) * (0.5 + 0.5 * cos(down * 0.5));
    });
  }
  if (P.some((p, i) => abs(at(P, i + 1)[1] - p[1]) > 0.2 * chord(P, i))) return null;

  const candidate = (i) =>
    [0, T].every((middle) => apart(i, middle) > reach + R && apart(i % R, middle % R, R) > reach);
  const scores = times(N, (i) => (candidate(i) ? max(...times(21, (k) => at(bend, i + k - 10))) : Infinity));
  const F = least(scores);
  if (scores[F] > 1 / 120) return null;
  const [bridge, tunnel] = [0, T].map((middle) => [-reach, reach].map((by) => mod(middle - F, N) + by));
  const points = startAt(P, F).map((p) => p.map((v) => round(v, 100)));
  return { points, half_width: halfWidth, bridge, tunnel, tightest };
}

function circuit({ seed, hills }) {
  const random = stream(seed);
  let drawn;
  while (!(drawn = road(random, hills)));
  const { tightest, ...fields } = drawn;
  const P = fields.points;
  const N = P.length;
  const tangents = P.map((_, i) => {
    const d = minus(at(P, i + 1), at(P, i - 1));
    return [d[0], d[2]].map((v) => round(v / ground(d), 10000));
  });
  const [xs, ys] = [0, 2].map((c) => P.map((p) => p[c] * 10));
  const pose = (x, y, f) => ({ x: round(x), y: round(y), dx: round(f[0] * 4096), dy: round(f[1] * 4096) });
  const s = (length(P) * 10) / N;
  const hazards = (tightest < 24) + (fields.half_width < 9) + hills;
  return {
    ...fields,
    hills,
    tangents,
    gates: times(10, (k) => (k * N) / 10).map((i) => ({ ...pose(xs[i], ys[i], tangents[i]), point: i })),
    grid: SLOTS.map(([behind, right]) => {
      const k = round(behind / s);
      const [f, ahead] = [tangents[N - k], k * s - behind];
      return pose(xs[N - k] + f[0] * ahead - f[1] * right, ys[N - k] + f[1] * ahead + f[0] * right, f);
    }),
    distance: round(length(P) * 10),
    checkpoint_count: 10,
    bounds: [min(...xs) - 400, min(...ys) - 400, max(...xs) + 400, max(...ys) + 400].map((v) => round(v)),
    difficulty: ["easy", "medium", "hard", "hard"][hazards],
  };
}

const specs = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(specs.map((spec) => (spec.kind === "dirt" ? dirt(spec) : circuit(spec)))));
