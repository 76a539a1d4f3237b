// Types for rally.js. Lengths are dirt units (a tile is 360), and y grows southward.

/** The rules of the stock truck over one lap. A state has those of its own track. */
export const RULES_VERSION: number;
/** All the rules that this module runs. */
export const RULES_VERSIONS: number[];
export const TICKS_PER_SECOND: 60;
/** The time limit under rules version 1. `maxTicks` gives any track's. */
export const MAX_TICKS: 18000;
export const MAX_STEER: 8;
export const THROTTLE: 1;
export const BRAKE: 2;
export const NITRO: 4;

/** A truck on the grid. Throws if the track runs other rules than this module. */
export function start(track: Course): State;
/**
 * Advances `state` one tick, records the controls in it, and returns it. `steer` is rounded and
 * clamped to -8 (left) to 8. `buttons` sums THROTTLE, BRAKE and NITRO.
 */
export function step(state: State, steer: number, buttons: number): State;
/** The most ticks that a lap of this track may take. */
export function maxTicks(track: Course): number;
/** Judges inputs as the server does. Throws a RangeError for runs that the server would refuse. */
export function replay(track: Course, inputs: readonly (readonly number[])[]): Replay;
/** A client of the server at `url`. It starts sending any laps that an earlier visit left unsent. */
export function connect(url: string | URL, options?: Options): Client;

/** The server's refusal. With `status` 0 no answer came, or this module refused. */
export class RallyError extends Error {
  constructor(status: number, code: string, detail: string, retryAfterMs?: number);
  status: number;
  code: string;
  retryAfterMs: number;
}

export type Surface = "dirt" | "tarmac" | "gravel" | "mud" | "ice" | "verge";
export type Medal = "par" | "gold" | "silver" | "bronze";
export type Run = [ticks: number, steer: number, buttons: number];

export interface State {
  tick: number;
  x: number;
  y: number;
  /** Radians clockwise from east, as a canvas rotates. */
  heading: number;
  /** Units a second: in all, and sideways. */
  speed: number;
  slide: number;
  /** Where the front wheels point, from -1 (left) to 1. */
  wheel: number;
  /** What is left in the tank, from 0 to 1. */
  nitro: number;
  boosting: boolean;
  surface: Surface;
  /** How many times the truck has touched grass or a barrier. */
  hits: number;
  /** Whether it has crossed the line with a checkpoint still to pass. */
  missed_checkpoint: boolean;
  /** The time at each gate so far. The last of a finished lap is its time. */
  splits_ms: number[];
  /** Which time round the truck is on, from 1 to `laps`. */
  lap: number;
  readonly laps: number;
  /** How long each complete time round took, and the least of those. The first includes the start. */
  lap_times_ms: number[];
  best_lap_ms: number | null;
  readonly max_ticks: number;
  readonly rules_version: number;
  /** Null until the lap is finished. */
  time_ms: number | null;
  /** The recording. It ends at the finish, or at `max_ticks`. */
  inputs: Run[];
  /** The physics' own integers. `structuredClone` copies a whole state. */
  readonly raw: Float64Array;
  readonly course: number[];
}

export interface Replay {
  time_ms: number | null;
  splits_ms: number[];
  /** Only on a track of several laps. */
  lap_times_ms?: number[];
  best_lap_ms?: number | null;
  reason: "never_finished" | "missed_checkpoint" | null;
  /** Of the finish, of the crossing that missed a checkpoint, or of the last input. */
  tick: number;
}

/** All that the physics needs of a track. */
export interface Course {
  course: number[];
  rules_version?: number;
}

/** A place, and the forward direction there as a vector of length 4096. */
export interface Pose {
  x: number;
  y: number;
  dx: number;
  dy: number;
}

interface BaseTrack extends Course {
  id: string;
  seed: string | number;
  rules_version: number;
  distance: number;
  checkpoint_count: number;
  difficulty: "easy" | "medium" | "hard";
  bounds: [west: number, north: number, east: number, south: number];
  grid: Pose[];
  /** Left out for one lap. `distance` is that of one. */
  laps?: number;
  /** Only under rules version 2. */
  vehicle?: Vehicle;
}

/** Handling, in thousandths of the stock truck's. */
export type Vehicle = Record<"thrust" | "grip" | "drag" | "steering" | "nitro", number>;

export interface DirtTrack extends BaseTrack {
  kind: "dirt";
  tiles: { x: number; y: number; code: number; surface: Surface }[];
  mask_set: number;
  start_line: Pose;
  /** The one at half way. */
  checkpoint: Pose;
  /** All of them in driving order, on a hand-made track that has more than one. */
  checkpoints?: Pose[];
}

/** Points and the half-width are in circuit units, each ten dirt units. */
export interface CircuitTrack extends BaseTrack {
  kind: "circuit";
  points: [x: number, height: number, z: number][];
  tangents: [dx: number, dz: number][];
  half_width: number;
  hills: boolean;
  gates: (Pose & { point: number })[];
  /** Both are null on a hand-made circuit that does not cross itself. */
  bridge: [first: number, last: number] | null;
  tunnel: [first: number, last: number] | null;
}

export type Track = DirtTrack | CircuitTrack;

/** A ghost. Sample i is at tick `i * interval_ticks`, but the last is at `ticks`. Headings are degrees. */
export interface Trace {
  interval_ticks: number;
  ticks: number;
  time_ms: number | null;
  /** Given by the server, and not by a trace that a game makes itself. */
  splits_ms?: number[];
  x: number[];
  y: number[];
  heading: number[];
  progress: number[];
}

export interface Player {
  id: number;
  name: string;
  token: string;
}

/** `rank` is the player's, and `best` says whether this lap earns it. */
export interface Verdict {
  id: string;
  board: string;
  status: "verified" | "rejected" | "disqualified";
  time_ms: number;
  splits_ms: number[];
  /** Only on a track of several laps. */
  lap_times_ms?: number[];
  best_lap_ms?: number | null;
  rank: number | null;
  total: number | null;
  best: boolean;
  medal: Medal | null;
  reason: string | null;
  detail: string | null;
}

/** A lap in the outbox. `player` is null while it waits for one. */
export interface KeptLap {
  key: string;
  player: number | null;
  board: string;
  lap: { inputs: Run[]; time_ms: number; rules_version?: number; ticket?: string };
}

/** What became of a kept lap. It has either a verdict or a refusal. */
export interface LapReport {
  key: string;
  player: number | null;
  board: string;
  time_ms: number;
  verdict: Verdict | null;
  refusal: { code: string; message: string } | null;
}

/** A row of a ranking. */
export interface Standing {
  rank: number;
  player: { id: number; name: string; country: string | null; bot: boolean };
  time_ms: number;
  lap: string;
  medal: Medal | null;
}

/** A board's state. `standings` has its top ten, and `revision` rises with each change to its ranking. */
export interface BoardEvent {
  board: string;
  revision: number;
  open: boolean;
  total: number;
  medals: Partial<Record<Medal, number>>;
  standings: Standing[];
}

export interface Options {
  /** Where the player, unsent laps and reports are kept: localStorage if there is one, or else memory. */
  storage?: Pick<Storage, "getItem" | "setItem">;
  /** Called when sending a lap, or reading its verdict, has failed and will be tried again. */
  onRetry?: (error: RallyError, waitMs: number) => void;
}

export interface Client {
  /** The stored player. Assign one that has a token, which sends the laps that wait for it, or null to sign out. */
  player: Player | null;
  /** The verdicts on the laps that `connect` found unsent. */
  readonly resumed: Promise<PromiseSettledResult<Verdict>[]>;
  /** The laps that await a verdict: the stored player's, and those that have no player yet. */
  readonly laps: KeptLap[];
  /** How many those are. */
  readonly unsent: number;
  /** False if storage has refused them, so that they last only as long as this page. */
  readonly lapsStored: boolean;
  /** What became of their earlier laps, oldest first. A report is kept until it is dismissed. */
  readonly reports: LapReport[];
  dismiss(report: LapReport): void;
  /** Fires "change" when `player`, `laps` or `reports` may have changed, in this tab or another. */
  readonly events: EventTarget;
  signUp(name: string, country?: string): Promise<Player>;
  track(id: string): Promise<Track>;
  /**
   * Call it as each attempt starts. It returns at once, and fetches a ticket meanwhile.
   * To send a lap from an earlier visit, give the `ticket` that its attempt had.
   */
  attempt(board: string, ticket?: string | null): Attempt;
  /**
   * Tells `onEvent` the state of up to 12 boards, at first and then on each change. It reconnects by
   * itself, and rests while its page is hidden. It ends when you call the function that it returns,
   * or with a refusal that will not pass, such as `not_found`.
   */
  follow(
    boards: string | readonly string[],
    onEvent: (event: BoardEvent) => void,
    onRefusal?: (error: RallyError) => void,
  ): () => void;
  /**
   * One request to a path under /api/v1/, with the player's token if there is one. Given the id of the
   * `player` on screen, it rejects with `account_changed` if another tab has stored a different one.
   */
  // biome-ignore lint/suspicious/noExplicitAny: each path has its own reply, as JSON.parse has.
  request(method: string, path: string, body?: unknown, options?: { player?: number }): Promise<any>;
}

export interface Attempt {
  /** Never rejects: null means that no ticket could be had. */
  readonly ticket: Promise<string | null>;
  /**
   * Keeps the lap, joins its room if need be, sends it until the server takes or refuses it, and waits for its verdict.
   * With no player it rejects with `unauthenticated`, and the lap is sent once there is one.
   */
  submit(lap: Pick<State, "inputs" | "time_ms"> & { rules_version?: number }): Promise<Verdict>;
}
