import type { SyncState } from "../../../contracts/api/sources.js";
import { hasCode, ignoreRefusal } from "../../../contracts/errors/errors.js";
import type { RunEvent } from "../../../contracts/events/run-events.js";
import { SYNC_CLIENT, SyncOutput, SyncReport, sourceNames } from "../../../contracts/knowledge/sync.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import { ROOT, type Run, runIdOf, statusOf, stepOf, stepsIn } from "../../../engine/run/run.js";
import { reviewIdOf, waitingFor } from "../../../engine/run/waits.js";
import { steadyNow } from "../../../telemetry/steady-clock.js";
import type { ControlLog } from "../../control/control-log.js";
import type { RunList } from "../../projections/run-list.js";
import type { RunHandler } from "../../runtime/run-handler.js";
import type { RunStore } from "../../runtime/run-store.js";
import type { SystemRuns, WaitLimit } from "../../runtime/system-runs.js";

const RECENT = 20;

interface Parts {
  control: ControlLog;
  handler: RunHandler;
  store: RunStore;
  runs: RunList;
  systemRuns: SystemRuns;
}

export function sourceOfRun({ sources }: Manifest, { start: { workflow } }: Run): string | undefined {
  const isIts = (source: string): boolean =>
    [sourceNames.workflow(source), sourceNames.deletions(source)].includes(workflow);
  return sources && Object.keys(sources).find(isIts);
}

/** A run that failed by itself has its report in its error, and one that was stopped has none. */
function outputOf(run: Run, source: string): SyncOutput | undefined {
  if (!run.end) return undefined;
  if (run.end.status === "succeeded") return SyncOutput.safeParse(stepOf(run, ROOT).answer?.output).data;
  const { code = "CANCELLED", message = "", details } = run.stop?.error ?? {};
  const counts = { added: 0, updated: 0, unchanged: 0, deleted: 0, leftOut: 0, failed: 0 };
  const times = { startedAt: new Date(run.startedAt).toISOString(), durationMs: run.end.at - run.startedAt };
  const stopped = { source, ok: false, ...times, counts, leftOut: [], failed: [], error: { code, message } };
  return { report: SyncReport.safeParse(details?.report).data ?? stopped };
}

/** Starts the runs of a sync that no tick or client does. Each has a key, so all gateways start the same one. */
export class Syncs {
  private startedFor: string | undefined;

  constructor(private readonly parts: Parts) {}

  /** A source that is new or changed does not wait for its first tick. Call it often. */
  async startNew(): Promise<void> {
    const { hash, manifest } = this.parts.control.team;
    if (hash === this.startedFor) return;
    const { schedules } = this.parts.control.state;
    for (const [source, { everyMs, settings }] of Object.entries(manifest.sources ?? {})) {
      const workflow = sourceNames.workflow(source);
      if (everyMs) await this.start(workflow, `${source}:${settings}:${schedules[workflow]?.since}`, {});
    }
    this.startedFor = hash;
  }

  /** As part of a commit's dispatch, which another gateway takes over if this one dies. */
  hear(run: Run, events: RunEvent[]): Promise<unknown> | undefined {
    const source = run.end && sourceOfRun(this.parts.control.team.manifest, run);
    const isLast = source && events.some(({ type }) => type === "run.succeeded" || type === "run.failed");
    return isLast ? this.goOn(source, run) : undefined;
  }

  /** Follows a sync from one of its runs, until it is done or the time is up. */
  async follow(source: string, first: Run, { signal, waitMs }: WaitLimit): Promise<SyncState> {
    const giveUpAt = steadyNow() + waitMs;
    let report: SyncReport | undefined;
    for (let run = first; ; ) {
      run = await this.parts.store.until(run, ({ end }) => end !== undefined, giveUpAt - steadyNow(), signal);
      const output = outputOf(run, source);
      report = output?.report ?? report;
      const later = output && (await this.goOn(source, run));
      if (output?.next && later) run = later;
      else return { ...stateOf(run, later), report };
    }
  }

  async statusOf(source: string): Promise<{ isSyncing: boolean; last?: SyncState }> {
    const asked = await this.recent(sourceNames.deletions(source));
    const runs = asked.filter((run) => run.steps.has("sync"));
    const isDone = (run: Run): boolean => run.end !== undefined && !outputOf(run, source)?.next;
    // One at a time, since a run of a large sync is costly to load.
    for (const id of await this.parts.runs.newestOf(sourceNames.workflow(source), RECENT)) {
      const run = await this.load(id);
      if (run) runs.push(run);
      if (run && isDone(run)) break;
    }
    const [run] = runs.filter(isDone).sort((a, b) => (b.end?.at ?? 0) - (a.end?.at ?? 0));
    const last = run && { ...stateOf(run, asked.find(isInReview)), report: outputOf(run, source)?.report };
    return { isSyncing: runs.some(({ end }) => !end), last };
  }

  /** Starts what an ended run calls for: the next part of its sync, or a review of the deletions that it held. */
  private async goOn(source: string, run: Run): Promise<Run | undefined> {
    const { next, report } = outputOf(run, source) ?? {};
    if (next) return this.start(sourceNames.workflow(source), `after:${run.id}`, next);
    if (!report || report.error) return undefined;
    const workflow = sourceNames.deletions(source);
    const asked = await this.recent(workflow);
    // An old run that is heard of again knows less than a review that began after it.
    if (asked.some(({ startedAt }) => startedAt > (run.end?.at ?? 0))) return asked.find(isInReview);
    const isAbout = ({ request }: Run): boolean =>
      (request.input as SyncReport["held"])?.digest === report.held?.digest;
    for (const outdated of asked.filter((each) => isInReview(each) && !isAbout(each)))
      await this.parts.handler.execute(outdated.id, { type: "cancel", data: { by: SYNC_CLIENT } }).catch(ignoreRefusal);
    if (!report.held) return undefined;
    // A person who has refused is not asked the same again.
    const standing = asked.find((each) => isAbout(each) && (!each.end || hasCode(each.stop?.error, "REVIEW_REJECTED")));
    return standing ?? this.start(workflow, `held:${run.id}`, report.held);
  }

  private async recent(workflow: string): Promise<Run[]> {
    const ids = await this.parts.runs.newestOf(workflow, RECENT);
    return (await Promise.all(ids.map((id) => this.load(id)))).filter((run) => run !== undefined);
  }

  private async load(runId: string): Promise<Run | undefined> {
    const cached = this.parts.store.cached(runId)?.run;
    return cached?.end ? cached : (await this.parts.store.refresh(runId).catch(ignoreRefusal))?.run;
  }

  private async start(workflow: string, key: string, input: object): Promise<Run | undefined> {
    const known = await this.load(runIdOf(SYNC_CLIENT, key));
    return known ?? this.parts.systemRuns.start({ client: SYNC_CLIENT, key }, workflow, input).catch(ignoreRefusal);
  }
}

function isInReview(run: Run): boolean {
  return statusOf(run) === "needs_human_review";
}

function stateOf(run: Run, asking: Run | undefined): SyncState {
  const [review] = asking ? stepsIn(asking, asking.open).flatMap((step) => step.review ?? []) : [];
  return {
    runId: run.id,
    isDone: run.end !== undefined,
    // A sync has many like steps open at once, and their ids tell a keeper nothing.
    waitingFor: [...new Set(waitingFor(run).map(({ step, message }) => message.replace(`Step ${step}`, "It")))],
    reviewId: asking && review && reviewIdOf(asking, review.n),
  };
}
