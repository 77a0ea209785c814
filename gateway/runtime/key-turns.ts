import type { Logger } from "../../telemetry/log.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import type { KeyLines, Turn } from "./agenda.js";
import { explain } from "./explain.js";
import type { RunHandler } from "./run-handler.js";

const TICKS_MAX = 128;
/** A turn stays open until its commit is folded in, or if its tick fails. */
const AGAIN_MS = { soon: 1000, quarantined: 60_000 };

/** Ticks each run whose turn at a key has come, as soon as the agenda shows it. */
export class KeyTurns {
  private readonly ticking = new Map<Turn, Promise<void>>();
  private soon: NodeJS.Immediate | undefined;
  private isStopped = false;

  constructor(
    private readonly keys: KeyLines,
    private readonly handler: RunHandler,
    private readonly log: Logger,
  ) {
    keys.onStirred = this.passSoon;
  }

  /** Also to be called now and then, for the turns that another gateway has left. */
  pass(): void {
    const now = steadyNow();
    for (const turn of this.keys.openTurns()) {
      if (this.isStopped || this.ticking.size >= TICKS_MAX) return;
      if (turn.dueAt <= now && !this.ticking.has(turn)) this.ticking.set(turn, this.give(turn));
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.keys.onStirred = undefined;
    await Promise.all(this.ticking.values());
  }

  private readonly passSoon = (): void => {
    this.soon ??= setImmediate(() => {
      this.soon = undefined;
      try {
        if (!this.isStopped) this.pass();
      } catch (error) {
        explain(this.log, error);
      }
    });
  };

  private async give(turn: Turn): Promise<void> {
    const mayPass = await this.handler.execute(turn.run, { type: "tick", data: {} }).then(
      () => true,
      (error: unknown) => explain(this.log, error, turn.run).retryable,
    );
    turn.dueAt = steadyNow() + (mayPass ? AGAIN_MS.soon : AGAIN_MS.quarantined);
    this.ticking.delete(turn);
    this.passSoon();
  }
}
