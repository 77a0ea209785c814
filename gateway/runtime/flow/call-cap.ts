import { setTimeout as sleep } from "node:timers/promises";
import type { Streams } from "../../../bus/connection/streams.js";
import { keepInHand } from "../../../bus/queues/lanes.js";
import { Pace, type Start } from "../../../bus/queues/pace.js";
import { type BureauError, codedError } from "../../../contracts/errors/errors.js";
import type { Claim } from "../../../contracts/events/run-events.js";
import { steadyNow } from "../../../telemetry/steady-clock.js";

/** Added to each second, for the way from a reserved start to the skill's first line, which is not always as long. */
const MARGIN_MS = 80;
/** So much of the margin may pass in the gateway. */
const LATE_MS = MARGIN_MS / 2;
/** How long before its start a task enters the queue. */
const LEAD_MS = 100;
const RESERVED_WITHIN_MS = 500;
/** Well inside a worker's patience. */
const WAIT_MAX_MS = 1500;

export function gapOf(callsPerSecond: number): number {
  return 1000 / callsPerSecond + MARGIN_MS / Math.max(1, callsPerSecond);
}

export function notYet(role: string): BureauError {
  return codedError("RATE_LIMITED", `Role ${role} is at its callsPerSecond. Claim the task again.`);
}

/**
 * Keeps one role within its `callsPerSecond`. Each claim waits for a start of its own, which is what holds the cap.
 * Tasks leave their lanes at the same pace, so that they wait there, in turn, and not in workers' slots.
 */
export class CallCap {
  private readonly pace: Pace;
  /** When the last task that was let into the queue should start. */
  private fedUntil = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly bus: Streams,
    private readonly role: string,
  ) {
    this.pace = new Pace(bus, role);
  }

  /** How many tasks may enter the queue now, and when the first may if none. */
  async allowance(callsPerSecond: number): Promise<{ tasks: number; inMs: number }> {
    const gapMs = gapOf(callsPerSecond);
    const last = Math.max(this.fedUntil, await this.pace.lastStart());
    const inMs = Math.max(0, last + gapMs - steadyNow()) - LEAD_MS;
    return { tasks: inMs > 0 ? 0 : 1 + Math.floor(-inMs / gapMs), inMs };
  }

  noteFed(callsPerSecond: number, tasks: number): void {
    const gapMs = gapOf(callsPerSecond);
    if (tasks > 0) this.fedUntil = Math.max(steadyNow(), this.fedUntil + gapMs) + (tasks - 1) * gapMs;
  }

  /** Does `grant` at a start of its own. Throws a retryable error when none comes soon, and the worker asks again. */
  async atNextStart<T>(callsPerSecond: number, claim: Claim, ackWaitMs: number, grant: () => Promise<T>): Promise<T> {
    const awaitStart = async (): Promise<Start> => {
      // A worker counts its lease from when it asked.
      const start = await this.reserve(callsPerSecond, claim, steadyNow() + Math.min(WAIT_MAX_MS, ackWaitMs / 3));
      if (start.at > steadyNow()) await sleep(start.at - steadyNow());
      return start;
    };
    const start = await awaitStart();
    const granted = await grant();
    const lateMs = steadyNow() - start.at;
    // So late, it could share a second with starts that are reserved already.
    if (lateMs > 1000 - RESERVED_WITHIN_MS) await awaitStart();
    else this.pace.noteLate(start, lateMs - LATE_MS);
    return granted;
  }

  private async reserve(callsPerSecond: number, { taskSeq, delivery }: Claim, giveUpAt: number): Promise<Start> {
    for (;;) {
      const start = await this.pace.reserve(
        gapOf(callsPerSecond),
        Math.min(RESERVED_WITHIN_MS, giveUpAt - steadyNow()),
      );
      // A worker need not do so until its claim is answered, and a redelivery would count as its loss.
      if (!start || start.at > steadyNow() + LEAD_MS)
        keepInHand(this.bus, this.role, taskSeq, delivery).catch(() => {});
      if (start) return start;
      if (steadyNow() + LEAD_MS >= giveUpAt) throw notYet(this.role);
      await sleep(LEAD_MS);
    }
  }
}
