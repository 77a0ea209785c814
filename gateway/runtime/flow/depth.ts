import type { QueueState } from "../../../bus/queues/lanes.js";

/** Quick tasks need this much in stock, or their workers would wait for the feeder. */
const STOCK_MS = { least: 50, most: 1000 };
const HALF_LIFE_MS = 500;

/**
 * How many tasks should wait in a role's queue: one for each that is in hand, or what its workers take in a moment.
 * That keeps every slot busy, and is all that a newcomer waits behind. It is measured, since only workers know their slots.
 */
export class Depth {
  private stockMs = STOCK_MS.least;
  private peak = { tasks: 0, at: 0 };
  private mark: { delivered: number; at: number } | undefined;

  /** The stock must outlast a pass of the feeder, or a slow broker would starve the workers, and so shrink it further. */
  notePass(ms: number): void {
    this.stockMs = Math.min(Math.max(STOCK_MS.least, 2 * ms), STOCK_MS.most);
  }

  see({ inHand, delivered }: QueueState, now: number): void {
    const { stockMs } = this;
    const mark = this.mark ?? { delivered, at: now };
    const taken = ((delivered - mark.delivered) * stockMs) / Math.max(stockMs, now - mark.at);
    this.mark = now - mark.at < stockMs ? mark : { delivered, at: now };
    this.peak = { tasks: Math.max(inHand, taken, this.faded(now)), at: now };
  }

  at(now: number): number {
    return Math.max(1, Math.round(this.faded(now)));
  }

  private faded(now: number): number {
    return this.peak.tasks * 0.5 ** ((now - this.peak.at) / HALF_LIFE_MS);
  }
}
