import type { Logger } from "../../telemetry/log.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import type { ControlLog } from "../control/control-log.js";
import type { Workforce } from "../control/workforce.js";
import type { Agenda, Hold } from "./agenda.js";
import { explain } from "./explain.js";
import { passageThrough } from "./questions.js";
import type { RunHandler } from "./run-handler.js";

interface SchedulerParts {
  agenda: Agenda;
  handler: RunHandler;
  control: ControlLog;
  workforce: Workforce;
  log: Logger;
  /** The feed may lag, and until it catches up the agenda would call for the same tick again. */
  onTicked(runId: string): void;
}

const PASS_MS = 100;
const TICKS_MAX = 128;
/** A held run is also ticked this often, in case a fallback has come back or a grant has gone. */
const SWEEP_MS = 30_000;
/** As often as backlogs are measured, so that the same room is not given away twice. */
const REFILL_MS = 300;

/** There are no timer messages. A run that the agenda shows as due, or as held for no reason, gets a harmless tick. */
export class Scheduler {
  private readonly ticking = new Map<string, Promise<void>>();
  private readonly timer = setInterval(() => this.pass(), PASS_MS);
  private toSweep: string[] = [];
  private refilledAt = 0;
  private sweptAt = 0;
  private sweptTeam = "";

  constructor(private readonly parts: SchedulerParts) {}

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await Promise.all(this.ticking.values());
  }

  private pass(): void {
    const { agenda, control, log } = this.parts;
    try {
      if (!control.isConfirmed) return;
      for (const runId of agenda.dueRuns(Date.now(), TICKS_MAX)) this.tick(runId);
      const holdSets = agenda.holdSets();
      for (const holds of holdSets) {
        const room = Math.max(...holds.map((hold) => this.roomPast(hold)));
        if (room > 0) for (const runId of agenda.runsHeldBy(holds, room)) this.tick(runId);
      }
      this.refillQueues();
      this.sweep(holdSets);
    } catch (error) {
      explain(log, error);
    }
  }

  /** Deferred tasks are woken only as their queue has room, so a role with no workers costs nothing while it waits. */
  private refillQueues(): void {
    const { agenda, control, workforce } = this.parts;
    if (steadyNow() < this.refilledAt + REFILL_MS) return;
    this.refilledAt = steadyNow();
    for (const role of agenda.awaitedQueues()) {
      const room = Math.min(
        control.team.manifest.settings.broker.queuedTasksMax - workforce.backlogOf(role),
        TICKS_MAX,
      );
      if (room > 0) for (const runId of agenda.runsWaitingForRoom(role, Date.now(), room)) this.tick(runId);
    }
  }

  /** How many of the runs that it holds may go on. */
  private roomPast({ reason, on }: Hold): number {
    const { control } = this.parts;
    if (reason === "paused") return control.state.paused.has(on) ? 0 : TICKS_MAX;
    return { pass: TICKS_MAX, "needs-probe": 1, blocked: 0 }[passageThrough(this.parts, control.team.manifest, on, "")];
  }

  private sweep(holdSets: Hold[][]): void {
    const { agenda, control } = this.parts;
    const isDue = control.team.hash !== this.sweptTeam || steadyNow() > this.sweptAt + SWEEP_MS;
    if (isDue && this.toSweep.length === 0) {
      this.toSweep = holdSets.flatMap((holds) => agenda.runsHeldBy(holds, -1));
      this.sweptAt = steadyNow();
      this.sweptTeam = control.team.hash;
      agenda.dropExpiredAnswers();
    }
    for (const runId of this.toSweep.splice(0, Math.max(0, TICKS_MAX / 4 - this.ticking.size))) this.tick(runId);
  }

  private tick(runId: string): void {
    const { handler, onTicked, log } = this.parts;
    if (this.ticking.has(runId) || this.ticking.size >= TICKS_MAX) return;
    const ticked = handler.execute(runId, { type: "tick", data: {} }).then(
      () => onTicked(runId),
      (error: unknown) => void explain(log, error, runId),
    );
    this.ticking.set(
      runId,
      ticked.finally(() => this.ticking.delete(runId)),
    );
  }
}

/** In place of the scheduler, for a gateway that must leave earlier runs alone. */
export function tickerOfNewRuns(agenda: Agenda, handler: RunHandler): () => Promise<void> {
  const { cursor } = agenda;
  return async () => {
    for (const id of agenda.dueRuns(Date.now(), -1, cursor)) await handler.execute(id, { type: "tick", data: {} });
  };
}
