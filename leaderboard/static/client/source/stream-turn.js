// Over HTTP/1.1 all of a browser's tabs share six connections to a host, and a stream holds one for good.
// So only the few that began last may stream. Web Locks could count them, but not on a plain http:// site.

const MOST_STREAMS = 3;
const FORGOTTEN_AFTER_MS = 12_000; // A tab that has closed or crashed no longer renews its turn.

export class StreamTurn {
  #began = Date.now() + Math.random();
  /** When each later turn was last renewed. @type {Map<number, number>} */
  #later = new Map();
  #channel;

  /** @param {string} server @param {() => void} onLost */
  constructor(server, onLost) {
    this.#channel = new BroadcastChannel(`rally.streams ${server}`);
    this.#channel.onmessage = ({ data: { began, isOver } }) => {
      if (isOver) this.#later.delete(began);
      else if (began > this.#began) this.#later.set(began, performance.now());
      if (!this.isMine) onLost();
    };
  }

  get isMine() {
    for (const [began, renewedAt] of this.#later) {
      if (performance.now() - renewedAt > FORGOTTEN_AFTER_MS) this.#later.delete(began);
    }
    return this.#later.size < MOST_STREAMS;
  }

  renew() {
    this.#channel.postMessage({ began: this.#began });
  }

  end() {
    this.#channel.postMessage({ began: this.#began, isOver: true });
    this.#channel.close();
  }
}
