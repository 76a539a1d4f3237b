// What is stored about laps: each lap until it has a verdict or is refused, then a report until that is dismissed.

/** @import { KeptLap, LapReport, Verdict } from "../rally.js" */
/** @import { Slot } from "./slot.js" */
import { RallyError } from "./requests.js";

const MOST_LAPS = 20;
const MOST_REPORTS = 2 * MOST_LAPS;

/** Whether a faster lap makes this one pointless. A server may refuse one that has no ticket. @param {KeptLap} entry @param {KeptLap[]} entries */
function isBeaten({ player, board, lap }, entries) {
  const rivals = entries.filter((other) => other.player === player && other.board === board);
  return rivals.some((other) => other.lap.time_ms < lap.time_ms && (other.lap.ticket || !lap.ticket));
}

/** @template {{key: string}} T @param {T[]} items @param {string} key */
function without(items, key) {
  return items.filter((item) => item.key !== key);
}

export class Outbox {
  /** @param {Slot<KeptLap[]>} laps @param {Slot<LapReport[]>} reports */
  constructor(laps, reports) {
    this.laps = laps;
    this.reports = reports;
  }

  /** @param {KeptLap} entry */
  has({ key }) {
    return this.laps.read().some((other) => other.key === key);
  }

  /**
   * Adds or replaces a lap. Of the laps that have no player, only each board's fastest is kept.
   * A full outbox drops an earlier lap that a faster one makes pointless, or else the oldest, and reports that one.
   * @param {KeptLap} entry
   */
  keep(entry) {
    const all = [...without(this.laps.read(), entry.key), entry];
    const entries = all.filter((each) => each.player !== null || !isBeaten(each, all));
    if (entries.length > MOST_LAPS) {
      const beaten = entries.findIndex((each) => each !== entry && isBeaten(each, entries));
      const [dropped] = entries.splice(Math.max(beaten, 0), 1);
      if (beaten < 0) this.report(dropped, new RallyError(0, "dropped", `Only ${MOST_LAPS} laps can wait to be sent.`));
    }
    this.laps.write(entries);
  }

  /** Stores a ticket that came after its lap was kept. @param {KeptLap} entry */
  addTicket({ key, lap }) {
    this.laps.write(this.laps.read().map((each) => (each.key === key ? { ...each, lap } : each)));
  }

  /** Gives the laps that have no player to this one, and returns all of theirs. @param {number} player */
  claim(player) {
    const before = this.laps.read();
    const entries = before.map((each) => ({ ...each, player: each.player ?? player }));
    if (before.some((each) => each.player === null)) this.laps.write(entries);
    return entries.filter((each) => each.player === player);
  }

  /** Replaces a lap by its report, unless another tab has done so and the report is dismissed. @param {KeptLap} entry @param {Verdict | RallyError} outcome */
  settle(entry, outcome) {
    const corrects = !(outcome instanceof RallyError) && this.reports.read().some(({ key }) => key === entry.key);
    if (!this.has(entry) && !corrects) return;
    this.report(entry, outcome);
    this.laps.write(without(this.laps.read(), entry.key));
  }

  /** @param {KeptLap} entry @param {Verdict | RallyError} outcome */
  report({ key, player, board, lap }, outcome) {
    const result =
      outcome instanceof RallyError
        ? { verdict: null, refusal: { code: outcome.code, message: outcome.message } }
        : { verdict: outcome, refusal: null };
    const report = { key, player, board, time_ms: lap.time_ms, ...result };
    this.reports.write([...without(this.reports.read(), key), report].slice(-MOST_REPORTS));
  }

  /** @param {string} key */
  dismiss(key) {
    this.reports.write(without(this.reports.read(), key));
  }
}
