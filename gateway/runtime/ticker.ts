import type { Run } from "../../engine/run/run.js";
import type { Logger } from "../../telemetry/log.js";
import { explain } from "./explain.js";
import type { RunHandler } from "./run-handler.js";

export interface TickerParts {
  handler: RunHandler;
  log: Logger;
  /** The feed may lag, and until it catches up the agenda would call for the same tick again. */
  onTicked(run: Run): void;
}

/** The ticks that are under way: one for a run, and at most so many in all. */
export class Ticker {
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(
    private readonly parts: TickerParts,
    private readonly max: number,
  ) {}

  get size(): number {
    return this.underWay.size;
  }

  has(runId: string): boolean {
    return this.underWay.has(runId);
  }

  /** False if there is no room for it. */
  tick(runId: string): boolean {
    const { handler, onTicked, log } = this.parts;
    if (this.has(runId)) return true;
    if (this.size >= this.max) return false;
    const ticked = handler.execute(runId, { type: "tick", data: {} }).then(
      ({ run }) => onTicked(run),
      (error: unknown) => void explain(log, error, runId),
    );
    this.underWay.set(
      runId,
      ticked.finally(() => this.underWay.delete(runId)),
    );
    return true;
  }

  async drain(): Promise<void> {
    await Promise.all(this.underWay.values());
  }
}
