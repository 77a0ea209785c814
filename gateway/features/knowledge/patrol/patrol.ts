import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../../../contracts/errors/errors.js";
import { runEventsOf } from "../../../../contracts/events/codec.js";
import type { Commit } from "../../../../contracts/events/commit.js";
import type { DeferReason, RunEvent } from "../../../../contracts/events/run-events.js";
import { PATROL_CLIENT, type PatrolReport } from "../../../../contracts/knowledge/patrol.js";
import type { Task } from "../../../../contracts/runtime/work.js";
import { hasKnowledge } from "../../../../contracts/team/manifest.js";
import { type Run, stepOf } from "../../../../engine/run/run.js";
import { Observer } from "./observer.js";
import type { PatrolParts } from "./patrol-parts.js";
import { PatrolStore, type StoredPatrolState } from "./patrol-store.js";
import { pinsOf } from "./pins.js";
import { Round } from "./round.js";

const POLL_MS = 100;
const SCHEDULE_POLL_MS = 1000;
const REST_MS_MAX = 30_000;
/** A retry waits no longer than this for a patrol that is held up. */
const RETRY_WAIT_MS = 120_000;

function startOf(report: PatrolReport | undefined): number {
  return report ? Date.parse(report.startedAt) : Number.NEGATIVE_INFINITY;
}

/** Decides when the knowledge base is checked. One gateway at a time does it, and all share the report. */
export class Patrol {
  private readonly store: PatrolStore;
  private readonly observer: Observer;
  private readonly bornAt = Date.now();
  /** The latest moments after which someone wants a patrol to have started. */
  private readonly wantedSince = { demand: Number.NEGATIVE_INFINITY, doubt: Number.NEGATIVE_INFINITY };
  private lookedAt = 0;
  private isWanted = false;

  constructor(
    private readonly parts: PatrolParts,
    teamDir: string | undefined,
    private readonly storeGapAt: () => number,
  ) {
    this.store = new PatrolStore(parts.events.streams);
    this.observer = new Observer(parts, teamDir);
  }

  async lastReport(): Promise<PatrolReport | undefined> {
    return (await this.store.read()).report;
  }

  /** The report of a thorough patrol that started at or after `since`, or nothing when the wait ends first. */
  async demand(since: number, signal: AbortSignal, giveUpAt: number): Promise<PatrolReport | undefined> {
    this.want("demand", since);
    for (;;) {
      const { demanded } = await this.store.read();
      if (startOf(demanded) >= since) return demanded;
      if (signal.aborted || Date.now() >= giveUpAt) return undefined;
      await sleep(POLL_MS);
    }
  }

  /** A result of low confidence may come from a damaged index. */
  hear(commit: Commit, events: RunEvent[]): void {
    if (events.some((event) => event.type === "attempt.failed" && hasCode(event.data, "LOW_CONFIDENCE")))
      this.want("doubt", commit.events[0]?.at ?? 0);
  }

  /** Holds the retry of a low-confidence result until the patrol that must come first has ended. */
  async holdRetry(run: Run, { step, role }: Task): Promise<DeferReason | undefined> {
    if (!hasCode(stepOf(run, step).errors.at(-1), "LOW_CONFIDENCE") || !(await this.hasWork())) return undefined;
    const entries = await this.parts.events.read(run.id, 0, { confirmed: true });
    const failure = entries
      .flatMap(runEventsOf)
      .findLast(({ type, data }) => type === "attempt.failed" && data.step === step);
    if (!failure || Date.now() > failure.at + RETRY_WAIT_MS) return undefined;
    this.want("doubt", failure.at);
    const isChecked = startOf(await this.lastReport()) >= failure.at;
    return !isChecked || this.parts.control.state.paused.has(role) ? "patrol" : undefined;
  }

  private want(reason: keyof Patrol["wantedSince"], since: number): void {
    this.wantedSince[reason] = Math.max(this.wantedSince[reason], since);
    this.isWanted = true;
  }

  /** Makes a round if one is due, and no other gateway is making one. Call it often. */
  async patrolIfDue(closing: AbortSignal): Promise<void> {
    if (!hasKnowledge(this.parts.control.team.manifest)) return;
    if (!this.isWanted && Date.now() < this.lookedAt + SCHEDULE_POLL_MS) return;
    this.lookedAt = Date.now();
    this.isWanted = false;
    const seen = await this.store.read();
    const trigger = this.triggerFor(seen);
    if (!trigger || (trigger !== "demand" && seen.report?.ok !== false && !(await this.hasWork()))) return;
    const lease = await this.store.take(seen);
    if (!lease) return;
    let report: PatrolReport | undefined;
    try {
      const signal = AbortSignal.any([lease.lost, closing]);
      report = await new Round(this.parts, this.observer, trigger, signal, seen.report).walk();
    } finally {
      await lease.end(report);
    }
  }

  private triggerFor({ report, demanded }: StoredPatrolState): PatrolReport["trigger"] | undefined {
    const { every } = this.parts.control.team.manifest.settings.patrol;
    if (this.wantedSince.demand > startOf(demanded)) return "demand";
    // However often it is called for, it rests for as long as it worked.
    const workedMs = report?.durationMs ?? 0;
    if (Date.now() < startOf(report) + workedMs + Math.min(workedMs, REST_MS_MAX)) return undefined;
    if (this.wantedSince.doubt > startOf(report)) return "low_confidence";
    if (Math.min(this.storeGapAt(), Date.now()) > Math.max(startOf(report), 0)) return "store";
    return every && Date.now() >= (report ? startOf(report) : this.bornAt) + every ? "schedule" : undefined;
  }

  private async hasWork(): Promise<boolean> {
    const { catalog, control } = this.parts;
    if (!hasKnowledge(this.parts.control.team.manifest)) return false;
    if (catalog.entries.size === 0) await catalog.refresh();
    const holdsPause = [...control.state.paused.values()].some(({ by }) => by === PATROL_CLIENT);
    return catalog.entries.size > 0 || pinsOf(control.team.manifest).size > 0 || holdsPause;
  }
}
