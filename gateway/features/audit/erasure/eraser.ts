import { setTimeout as sleep } from "node:timers/promises";
import { isOutage } from "../../../../bus/connection/outages.js";
import { unavailable } from "../../../../bus/connection/requester.js";
import type { Erasure } from "../../../../contracts/api/audit.js";
import { hasCode, messageOf } from "../../../../contracts/errors/errors.js";
import { stubIn } from "../../../../contracts/events/codec.js";
import type { Commit } from "../../../../contracts/events/commit.js";
import type { Stub, Unsigned } from "../../../../contracts/events/signed-events.js";
import { triesEndAt } from "../../../../engine/run/delivery.js";
import { isDone, isSettled } from "../../../../engine/run/due-times.js";
import type { Run } from "../../../../engine/run/run.js";
import type { AccessLog } from "../../../control/access-log.js";
import type { Found } from "../../../projections/audit-index.js";
import type { AuditParts } from "../record/audit-parts.js";
import { chainOf } from "../record/readable-commits.js";
import { appendStub, doneRun, summaryOf } from "../record/stubs.js";
import { askArchives, NO_ARCHIVE_GATEWAY } from "../retention/archive-requests.js";
import { sweep } from "../retention/sweep.js";
import type { Chats } from "./chats.js";
import { copiesOf, type LabelPairs } from "./copies.js";
import { areStillInBlocks, STILL_PURGED } from "./purged.js";
import { type ScrubberParts, scrubBroker } from "./scrub-broker.js";

const RUNS_AT_ONCE = 100;
/** A request then says where the next goes on. */
const PAGE_MS = 30_000;
/** Well within the shortest pause between two tries at a webhook. */
const TRY_POLL_MS = 100;
/** Longer than any one try's lease. */
const TRY_WAIT_MS = 70_000;

export interface EraserParts extends AuditParts, ScrubberParts {
  access: AccessLog;
}

export interface ErasureRequest {
  after: number;
  dryRun: boolean;
}

/** What the run's stub would say, unless it must stay. An archived run gets a second stub, without its labels and key. */
function erasureOf(run: Run | undefined, commits: Commit[], by: string): Unsigned<Stub> | undefined {
  const last = commits.at(-1);
  const earlier = stubIn(last);
  if (last && earlier) {
    const { format: _format, key: _key, signature: _signature, seqs, ...said } = earlier;
    return { ...said, seqs: [...seqs, last.seq], reason: "erasure", by };
  }
  const { status, reason } = run?.delivery ?? {};
  const undelivered = status === "pending" || reason === "erasure" || undefined;
  return run && { ...summaryOf(run, commits), reason: "erasure", by, undelivered };
}

/** Nothing is owed to its webhook, and nothing can still reach that. */
function isQuiet(run: Run): boolean {
  return isSettled(run) && triesEndAt(run.delivery) <= Date.now();
}

/** One request's work on runs, whether a customer's or those that quote a document. */
export class Eraser {
  readonly result: Erasure = { ok: false, erased: [], open: [], shared: [], archives: [], unfinished: [] };
  /** Whether each run that was met is erased, or is on the way to it. */
  private readonly met = new Map<string, boolean>();
  private readonly shared = new Set<string>();
  private readonly undelivered: string[] = [];
  /** Found without another run's help, so each has its own turn. */
  private listed = new Set<string>();
  private swept = 0;
  private isDegraded = false;

  constructor(
    private readonly parts: EraserParts,
    private readonly by: string,
    private readonly dryRun: boolean,
    private readonly labels: LabelPairs = [],
    private readonly chats?: Chats,
  ) {}

  get verdict(): Erasure {
    const { result, undelivered } = this;
    const ok = result.open.length === 0 && result.unfinished.length === 0;
    return { ...result, ...(undelivered.length > 0 && { undelivered }), ok };
  }

  /** In order, until the page's time is up. A run whose place is given as 0 could not be found by a later page. */
  async take(runs: Found[]): Promise<void> {
    this.listed = new Set(runs.flatMap(({ id, seq }) => (seq > 0 ? id : [])));
    const endAt = Date.now() + PAGE_MS;
    // First, so that the runs' hashes are signed and the key is in force.
    if (!this.dryRun && runs.length > 0) await this.parts.checkpointer.checkpoint();
    for (const run of runs) {
      await this.takeWithCopies(run.id, true);
      if (Date.now() < endAt || run.seq === 0 || run === runs.at(-1)) continue;
      this.result.next = run.seq;
      break;
    }
    await this.sweepErased();
    this.result.shared = [...this.shared].filter((id) => !this.met.has(id) && !this.listed.has(id));
  }

  /** Destroys what is left of every erased run, also by an earlier erasure that did not finish. */
  async finish({ hasCatalog = false } = {}): Promise<void> {
    const { parts, result } = this;
    if (this.dryRun || result.next !== undefined) return;
    await parts.index.current();
    const pending = parts.index.beingErased();
    const unswept = pending.filter(({ sweep_at }) => sweep_at !== null).map(({ id }) => id);
    if (!(await this.overwrite(() => sweep(parts, unswept)))) return;
    const clients = [...new Set(pending.map(({ client }) => client))];
    const failures = (await Promise.all([this.cleanArchives(pending), scrubBroker(parts, clients, hasCatalog)])).flat();
    const archived = pending.flatMap(({ id, archive }) => (archive ? id : []));
    if (await areStillInBlocks(parts.events, archived)) failures.push(STILL_PURGED);
    parts.index.scrub();
    result.unfinished.push(...failures);
    const through = pending.at(-1)?.erased_at;
    if (through && failures.length === 0)
      await parts.access.record({ type: "access.scrubbed", data: { client: this.by, through } });
  }

  /** False while a broker is down. The stubs stand, and the gateways overwrite the rest when it is back. */
  async overwrite(work: () => Promise<void>): Promise<boolean> {
    if (this.isDegraded) return false;
    await work().catch((error: unknown) => {
      if (!hasCode(error, "BROKER_DEGRADED")) throw error;
      this.isDegraded = true;
      this.result.unfinished.push(`The data is out of use, but not yet overwritten: ${error.message}.`);
    });
    return !this.isDegraded;
  }

  private async cleanArchives(pending: Array<{ archive: string | null }>): Promise<string[]> {
    if (pending.length === 0) return [];
    const named = [...new Set(pending.flatMap(({ archive }) => archive ?? []))];
    const report = await askArchives(this.parts.events.streams, {});
    this.result.archives = named.filter((name) => !report?.found.includes(name));
    if (!report) return named.length > 0 ? [NO_ARCHIVE_GATEWAY] : [];
    // Trying again would not find them, so this is said once.
    if (report.failures.length === 0 && this.result.archives.length > 0)
      this.result.unfinished.push(`No gateway has ${this.result.archives.join(", ")}. Delete any copy that you keep.`);
    return report.failures;
  }

  /** Copies go first, and a run stays while one of them must: nothing else would lead to it again. */
  private async takeWithCopies(runId: string, isOwn: boolean): Promise<boolean> {
    const known = this.met.get(runId);
    if (known !== undefined) return known;
    this.met.set(runId, true);
    const commits = await chainOf(this.parts.events, runId);
    if (stubIn(commits.at(-1))?.reason === "erasure") return true;
    if (!this.dryRun && isOwn) await this.chats?.forgetSessionOf(commits);
    const { doomed, kin, shared } = await copiesOf(this.parts, { runId, commits, isOwn }, this.labels);
    for (const id of shared) this.shared.add(id);
    let isFree = true;
    for (const [at, id] of [...kin, ...doomed].entries())
      if (!this.listed.has(id) && !(await this.takeWithCopies(id, at < kin.length))) isFree = false;
    const isErased = isFree && (await this.stubOut(runId, commits));
    this.met.set(runId, isErased);
    this.result[isErased ? "erased" : "open"].push(runId);
    if (this.result.erased.length - this.swept >= RUNS_AT_ONCE) await this.sweepErased();
    return isErased;
  }

  private async stubOut(runId: string, read: Commit[]): Promise<boolean> {
    const { parts } = this;
    for (let commits = read, triedAt = 0; ; commits = await chainOf(parts.events, runId)) {
      let run = doneRun(runId, commits);
      if (run && !this.dryRun && !isQuiet(run)) {
        if (!(await this.endDelivery(runId))) return false;
        commits = await chainOf(parts.events, runId);
        run = doneRun(runId, commits);
        // Its outcome has been asked for again.
        if (run && !isQuiet(run)) return false;
      }
      const last = commits.at(-1);
      const stub = erasureOf(run, commits, this.by);
      // A second conflict at one place means that the run ends in a message that cannot be read.
      if (!last || !stub || last.seq === triedAt) return false;
      if (stubIn(last)?.reason === "erasure") return true;
      if (this.dryRun || (await appendStub(parts.events, (await parts.checkpointer.issuer()).signer, last, stub))) {
        if (stub.undelivered) this.undelivered.push(runId);
        return true;
      }
      triedAt = last.seq;
    }
  }

  /** Drops an outcome that is owed, once no try is on its way. False if the run must stay for now. */
  private async endDelivery(runId: string): Promise<boolean> {
    try {
      for (const giveUpAt = Date.now() + TRY_WAIT_MS; Date.now() < giveUpAt; await sleep(TRY_POLL_MS)) {
        const { run } = await this.parts.handler.execute(runId, { type: "drop-delivery", data: {} });
        if (isQuiet(run) || !isDone(run)) return true;
      }
      return false;
    } catch (error) {
      if (!hasCode(error, "RUN_REMOVED", "RUN_QUARANTINED")) throw error;
      return hasCode(error, "RUN_REMOVED");
    }
  }

  private async sweepErased(): Promise<void> {
    if (!this.dryRun) await this.overwrite(() => sweep(this.parts, this.result.erased.slice(this.swept)));
    this.swept = this.result.erased.length;
  }
}

/** An erasure makes many of the client library's own calls, which fail without a code while a broker is lost. */
export function explainOutage(error: unknown): never {
  throw isOutage(error)
    ? unavailable(`The erasure is not finished, since the broker failed: ${messageOf(error)}.`)
    : error;
}
