// Converts the server's clock to performance.now(). Neither the time of day here nor a steady delay affects it.

const MOST_SAMPLES = 12;

export class ServerClock {
  /** @type {{roundTripMs: number, offsetMs: number}[]} */
  samples = [];

  /** @param {{t: number, now_ms: number}} pong @param {number} nowMs */
  note({ t, now_ms }, nowMs) {
    const sample = { roundTripMs: nowMs - t, offsetMs: now_ms - (t + nowMs) / 2 };
    // Samples that cannot both be right mean that a clock has jumped, as it does when a laptop sleeps.
    const agreeing = this.samples.filter(
      ({ roundTripMs, offsetMs }) => Math.abs(offsetMs - sample.offsetMs) <= (roundTripMs + sample.roundTripMs) / 2 + 1,
    );
    this.samples = [...agreeing, sample].slice(-MOST_SAMPLES);
  }

  /** The shortest round trip leaves the least room for error. Null before any pong. @param {number} serverMs */
  toLocal(serverMs) {
    const [best] = [...this.samples].sort((a, b) => a.roundTripMs - b.roundTripMs);
    return best ? serverMs - best.offsetMs : null;
  }
}
