const PER_TURN = 4;

/**
 * Lets a few decisions start in each turn of the event loop. Nothing is sent or heard until a turn ends, so in a long one
 * the broker and the workers would stand idle, and then the gateway would wait for them.
 */
export class Turns {
  private readonly waiting: Array<() => void> = [];
  private taken = 0;

  /** Nothing to wait for while this turn has room. */
  take(): Promise<void> | undefined {
    if (this.taken === 0) setImmediate(this.next);
    if (this.taken < PER_TURN) return void this.taken++;
    return new Promise((start) => void this.waiting.push(start));
  }

  private readonly next = (): void => {
    const starting = this.waiting.splice(0, PER_TURN);
    this.taken = starting.length;
    if (this.taken > 0) setImmediate(this.next);
    for (const start of starting) start();
  };
}
