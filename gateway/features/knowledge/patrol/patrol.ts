import { setTimeout as sleep } from "node:timers/promises";
import { PATROL_CLIENT, PATROL_ROLE, type PatrolReport } from "../../../../contracts/knowledge/patrol.js";
import type { Task } from "../../../../contracts/runtime/work.js";
import { own } from "../../../../contracts/values/json.js";
import { type Run, stepOf } from "../../../../engine/run/run.js";
import type { Parts } from "../../../runtime/system-runs.js";
import { Observer, pinsOf } from "./observer.js";
import { PatrolBoard, type Posted } from "./patrol-board.js";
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
  private readonly board: PatrolBoard;
  private readonly observer: Observer;
  private readonly bornAt = Date.now();
  /** The latest moments after which someone wants a patrol to have started. */
  private readonly wantedSince = { demand: Number.NEGATIVE_INFINITY, doubt: Number.NEGATIVE_INFINITY };
  private lookedAt = 0;
  private isWanted = false;

  constructor(
    private readonly parts: Parts,
    teamDir: string | undefined,
  ) {
    this.board = new PatrolBoard(parts.streams);
    this.observer = new Observer(parts, teamDir);
  }

  get hasKnowledge(): boolean {
    return own(this.parts.control.team.manifest.roles, PATROL_ROLE) !== undefined;
  }

  async lastReport(): Promise<PatrolReport | undefined> {
    return (await this.board.read()).report;
  }

  /** The report of a thorough patrol that started at or after `since`, or nothing when the wait ends first. */
  async demand(since: number, signal: AbortSignal, giveUpAt: number): Promise<PatrolReport | undefined> {
    this.want("demand", since);
    for (;;) {
      const { demanded } = await this.board.read();
      if (startOf(demanded) >= since) return demanded;
      if (signal.aborted || Date.now() >= giveUpAt) return undefined;
      await sleep(POLL_MS);
    }
  }

  /** Whether a task is the retry of a low-confidence result, and the patrol that must come first has yet to end. */
  async holdsBack(run: Run, { step, role }: Task): Promise<boolean> {
    if (stepOf(run, step).errors.at(-1)?.code !== "LOW_CONFIDENCE" || !(await this.hasWork())) return false;
    const entries = await this.parts.events.read(run.id, 0, { confirmed: true });
    const failure = entries
      .flatMap(({ events }) => events)
      .findLast(({ type, data }) => type === "attempt.failed" && (data as { step: string }).step === step);
    if (!failure || Date.now() > failure.at + RETRY_WAIT_MS) return false;
    this.want("doubt", failure.at);
    const isChecked = startOf(await this.lastReport()) >= failure.at;
    return !isChecked || this.parts.control.state.paused.has(role);
  }

  want(reason: keyof Patrol["wantedSince"], since: number): void {
    this.wantedSince[reason] = Math.max(this.wantedSince[reason], since);
    this.isWanted = true;
  }

  /** Makes a round if one is due, and no other gateway is making one. Call it often. */
  async keepWatch(): Promise<void> {
    if (!this.hasKnowledge || (!this.isWanted && Date.now() < this.lookedAt + SCHEDULE_POLL_MS)) return;
    this.lookedAt = Date.now();
    this.isWanted = false;
    const seen = await this.board.read();
    const trigger = this.triggerFor(seen);
    if (!trigger || (trigger !== "demand" && seen.report?.ok !== false && !(await this.hasWork()))) return;
    const turn = await this.board.take(seen);
    if (!turn) return;
    let report: PatrolReport | undefined;
    try {
      const signal = AbortSignal.any([turn.lost, this.parts.closing]);
      report = await new Round(this.parts, this.observer, trigger, signal, seen.report).walk();
    } finally {
      await turn.end(report);
    }
  }

  private triggerFor({ report, demanded }: Posted): PatrolReport["trigger"] | undefined {
    const { every } = this.parts.control.team.manifest.settings.patrol;
    if (this.wantedSince.demand > startOf(demanded)) return "demand";
    // However often it is called for, it rests for as long as it worked.
    const workedMs = report?.durationMs ?? 0;
    if (Date.now() < startOf(report) + workedMs + Math.min(workedMs, REST_MS_MAX)) return undefined;
    if (this.wantedSince.doubt > startOf(report)) return "low_confidence";
    return every && Date.now() >= (report ? startOf(report) : this.bornAt) + every ? "schedule" : undefined;
  }

  private async hasWork(): Promise<boolean> {
    const { catalog, control } = this.parts;
    if (!this.hasKnowledge) return false;
    if (catalog.entries.size === 0) await catalog.refresh();
    const holdsPause = [...control.state.paused.values()].some(({ by }) => by === PATROL_CLIENT);
    return catalog.entries.size > 0 || pinsOf(control.team.manifest).size > 0 || holdsPause;
  }
}
