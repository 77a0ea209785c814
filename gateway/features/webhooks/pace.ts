import { RETRY_AFTER_MAX_MS } from "../../../engine/decide/commands/deliveries.js";
import type { TryResult } from "./post-outcome.js";

export const TRIES_AT_ONCE = 16;
/** Of different runs in a row, so that a few outcomes which a receiver chokes on do not slow the rest. */
const FAILURES_UNTIL_DOWN = 8;
const PROBE_PAUSE_MS = { first: 1000, most: 30_000 };

/** How much one gateway may send to one address. One that is down gets a probe now and then, whatever waits for it. */
export class Pace {
  /** Why the address counts as down, while it does. */
  downFor: string | undefined;
  private readonly failedRuns = new Set<string>();
  private pauseMs = 0;
  private probeAt = 0;
  private askedToWaitUntil = 0;

  /** The tries that may be on their way. */
  room(now: number): number {
    if (now < this.askedToWaitUntil) return 0;
    return this.downFor === undefined ? TRIES_AT_ONCE : Number(now >= this.probeAt);
  }

  note(runId: string, { failure, retryAfterMs }: TryResult, now: number): void {
    if (failure === undefined) {
      this.failedRuns.clear();
      this.downFor = undefined;
      this.pauseMs = this.probeAt = 0;
      return;
    }
    // These two speak of the receiver's load. With any other status, the wait is for that outcome alone.
    if (retryAfterMs && /^answered (429|503)$/.test(failure))
      this.askedToWaitUntil = Math.max(this.askedToWaitUntil, now + Math.min(retryAfterMs, RETRY_AFTER_MAX_MS));
    if (this.downFor === undefined && this.failedRuns.add(runId).size < FAILURES_UNTIL_DOWN) return;
    this.downFor = failure;
    // Tries that were on their way together count once.
    if (now < this.probeAt) return;
    this.pauseMs = Math.min(this.pauseMs * 2 || PROBE_PAUSE_MS.first, PROBE_PAUSE_MS.most);
    this.probeAt = now + this.pauseMs;
  }
}
