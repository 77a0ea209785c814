import PQueue from "p-queue";
import { codedError } from "../../contracts/errors/errors.js";
import type { SyncOutput, SyncReport, SyncRequest } from "../../contracts/knowledge/sync.js";
import type { BuiltinContext } from "../../contracts/team/builtin.js";
import { type Slice, type SourceWorker, Sync } from "./sync.js";

/** A run stays small and short, and a longer sync goes on in the next. */
const SLICE = { calls: 1000, ms: 5 * 60_000 };
const PROGRESS_MS = 1000;

type Context = Pick<BuiltinContext, "call" | "readBlob" | "writeBlob" | "catalog" | "signal" | "now" | "progress">;

function outputOf(report: SyncReport): SyncOutput {
  const { source, error, counts, failed } = report;
  if (!error && counts.failed === 0) return { report };
  const why =
    error?.message ?? `${counts.failed} documents are out of date, such as ${failed[0]?.path}: ${failed[0]?.reason}`;
  throw codedError("SOURCE_FAILED", `Source ${source} failed. ${why}`, { details: { report } });
}

/** Serves one source's runs, one at a time. Whichever run comes next goes on with the sync that is under way. */
export class Syncer {
  private readonly worker: SourceWorker;
  private current: { sync: Sync; since: number; isFull: boolean } | undefined;
  private last: { report: SyncReport; since: number; isFull: boolean } | undefined;
  private readonly turns = new PQueue({ concurrency: 1 });

  constructor(
    given: Pick<SourceWorker, "name" | "source" | "others" | "formats" | "nameRules" | "secrets" | "dir" | "log">,
    private readonly slice = SLICE,
  ) {
    const memories = { memory: new Map(), findings: new Map(), masked: new Map(), agreed: new Set<string>() };
    this.worker = { ...given, ...memories, gate: { opensAt: 0 } };
  }

  run(request: SyncRequest, ctx: Context): Promise<SyncOutput> {
    return this.turns.add(() => this.perform(request, ctx));
  }

  private async perform({ full = false, agreed, since: asked }: SyncRequest, ctx: Context): Promise<SyncOutput> {
    const now = ctx.now();
    const since = Math.min(asked ?? now, now);
    const suffices = (sync: { since: number; isFull: boolean }): boolean =>
      sync.since >= since && (sync.isFull || !full);
    if (asked !== undefined && this.last && suffices(this.last)) return outputOf(this.last.report);
    if (agreed) this.worker.agreed.add(agreed);
    this.current ??= { sync: new Sync(this.worker, await ctx.catalog.entries(), full), since: now, isFull: full };
    const { current } = this;
    const isDone = await this.advance(current.sync, ctx);
    const { report } = current.sync.tally;
    if (isDone) {
      this.last = { report, since: current.since, isFull: current.isFull };
      this.current = undefined;
    }
    if (!isDone || !suffices(current)) return { report: { ...report, leftOut: [], failed: [] }, next: { since, full } };
    this.worker.agreed.clear();
    return outputOf(report);
  }

  private async advance(sync: Sync, ctx: Context): Promise<boolean> {
    const { signal, catalog, readBlob, writeBlob } = ctx;
    const endsAt = Date.now() + this.slice.ms;
    let calls = 0;
    const call = ((skill: string, input: unknown) => {
      calls += 1;
      return ctx.call(skill, input);
    }) as Slice["call"];
    const hasRoom = (): boolean => calls < this.slice.calls && Date.now() < endsAt;
    const telling = setInterval(() => {
      const { added, updated, unchanged } = sync.tally.counts;
      ctx.progress(`${added} added, ${updated} updated, ${unchanged} unchanged`);
    }, PROGRESS_MS);
    // A task that is only set aside never has its calls answered, so the sync cannot be waited for.
    let onAbort = (): void => {};
    const aborted = new Promise<never>((_, reject) => {
      onAbort = () => reject(signal.reason);
      signal.addEventListener("abort", onAbort);
    });
    try {
      signal.throwIfAborted();
      return await Promise.race([sync.advance({ call, readBlob, writeBlob, catalog, hasRoom }), aborted]);
    } catch (error) {
      sync.abandon(error);
      this.current = undefined;
      throw error;
    } finally {
      clearInterval(telling);
      signal.removeEventListener("abort", onAbort);
    }
  }
}
