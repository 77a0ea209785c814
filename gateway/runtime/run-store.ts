import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { EventLog } from "../../bus/log/event-log.js";
import { type BureauError, codedError, hasCode } from "../../contracts/errors/errors.js";
import { runEventsOf, stubIn } from "../../contracts/events/codec.js";
import type { Commit } from "../../contracts/events/commit.js";
import { runRemoved } from "../../contracts/events/signed-events.js";
import { isAsleep } from "../../engine/run/due-times.js";
import { evolve } from "../../engine/run/evolve.js";
import type { Run } from "../../engine/run/run.js";
import { type ChainEnd, endOf, NO_CHAIN } from "../control/chains.js";

export interface RunState extends ChainEnd {
  run: Run | undefined;
  /** The size of its events, which stands for its size in memory. */
  bytes: number;
  /** Another gateway has since decided on it. It still spares reading the run from its start. */
  isStale?: boolean;
}

export const NO_RUN: RunState = { ...NO_CHAIN, run: undefined, bytes: 0 };

const OPEN_BYTES_MAX = 48 * 1024 * 1024;
const ENDED_BYTES_MAX = 2 * 1024 * 1024;
/** A longer backlog is read back from the log as its turn comes. */
const RUNS_MAX = 4096;
/** Enough to outlast a read of the log. */
const HEARD_MAX = 4096;
const REREAD_MS = 200;
const SLEEPER_BYTES_MAX = 32 * 1024;
const NAP_MS = 10_000;

function cacheOf(maxSize: number): LRUCache<string, RunState> {
  return new LRUCache({ max: RUNS_MAX, maxSize, sizeCalculation: ({ bytes }) => Math.min(bytes, maxSize / 2) });
}

/** Runs as this gateway last saw them. Anything here may lag, and only the log's leader can confirm it. */
export class RunStore {
  // Apart, so that a stream of finished runs cannot push out those under way, nor grow to their allowance.
  private readonly open = cacheOf(OPEN_BYTES_MAX);
  private readonly ended = cacheOf(ENDED_BYTES_MAX);
  /** By run, the place of a late commit that is not cached. An earlier state that is read meanwhile is stale. */
  private readonly heard = new LRUCache<string, number>({ max: HEARD_MAX });
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly log: EventLog,
    private readonly onQuarantine: (runId: string, cause: unknown) => void,
  ) {}

  /** Sets aside a run that cannot be folded or decided, so that it stops nothing else. */
  quarantine(runId: string, cause: unknown): BureauError {
    this.onQuarantine(runId, cause);
    const message = `Run ${runId} cannot be continued, and is listed as quarantined. The gateway's log says why.`;
    return codedError("RUN_QUARANTINED", message, { cause, details: { runId } });
  }

  cached(runId: string): RunState | undefined {
    const known = this.known(runId);
    return known?.isStale ? undefined : known;
  }

  remember(runId: string, state: RunState): RunState {
    const known = this.known(runId);
    if (known && known.seq >= state.seq) return known;
    if (!state.run) return state;
    state.isStale = state.seq < (this.heard.peek(runId) ?? 0);
    const [home, other] = state.run.end ? [this.ended, this.open] : [this.open, this.ended];
    other.delete(runId);
    home.set(runId, state);
    this.changes.emit(runId, state);
    return state;
  }

  /** For another gateway's decision, which is read only if somebody here asks for the run or waits for it. */
  noteCommit(runId: string, seq: number, { isSettled }: { isSettled: boolean }): void {
    const known = this.open.peek(runId) ?? this.ended.peek(runId);
    if (seq <= Math.max(known?.seq ?? 0, this.heard.peek(runId) ?? 0)) return;
    this.heard.set(runId, seq);
    if (known) known.isStale = true;
    const isAwaited = this.changes.emit(runId);
    if (known && isSettled && !isAwaited) this.forget(runId);
  }

  /**
   * Lets go of a run that has just ended here, or gone to sleep. Few are asked for again soon, and garbage costs least
   * while it is young. A long run that sleeps is kept, since reading it back at each wait would cost ever more.
   */
  release(runId: string): void {
    const state = this.ended.peek(runId) ?? this.open.peek(runId);
    const run = state?.run;
    if (!run || (run.open.size > 0 && (state.bytes > SLEEPER_BYTES_MAX || !isAsleep(run, Date.now() + NAP_MS)))) return;
    this.heard.set(runId, Math.max(state.seq, this.heard.peek(runId) ?? 0));
    this.forget(runId);
  }

  forget(runId: string): void {
    this.open.delete(runId);
    this.ended.delete(runId);
  }

  /** The run with every decision acknowledged before the call. */
  async refresh(runId: string): Promise<RunState> {
    const state = await this.read(runId);
    if (state.run || !this.log.streams.nc.info?.cluster) return state;
    // As a partition heals, a deposed leader answers beside the real one for a moment, and knows no newer run.
    await sleep(REREAD_MS);
    return this.read(runId);
  }

  private async read(runId: string): Promise<RunState> {
    const known = this.known(runId) ?? NO_RUN;
    const commits = await this.log.read(runId, known.seq, { confirmed: true }).catch((error: unknown) => {
      throw hasCode(error, "EVENT_MALFORMED") ? this.quarantine(runId, error) : error;
    });
    return this.remember(runId, this.advanced(runId, known, commits));
  }

  /** The run as it is cached, which may lag, or else from the log. */
  async load(runId: string): Promise<Run | undefined> {
    return (this.cached(runId) ?? (await this.refresh(runId))).run;
  }

  /** The run as this commit left it, or later. */
  async including(commit: Commit): Promise<RunState> {
    const known = this.known(commit.chain) ?? NO_RUN;
    if (known.seq >= commit.seq) return known;
    if (commit.events[0]?.n !== known.head.n + 1) return this.refresh(commit.chain);
    return this.remember(commit.chain, this.advanced(commit.chain, known, [commit]));
  }

  /** Resolves with the run once it passes the test, or as it stands when the time is up. */
  until(run: Run, test: (run: Run) => boolean, timeoutMs: number, signal?: AbortSignal): Promise<Run> {
    let latest = this.cached(run.id)?.run ?? run;
    if (test(latest) || timeoutMs <= 0 || signal?.aborted) return Promise.resolve(latest);
    return new Promise((resolve) => {
      let isOver = false;
      let isReading = false;
      const finish = (): void => {
        isOver = true;
        clearTimeout(timer);
        this.changes.off(run.id, hear);
        signal?.removeEventListener("abort", finish);
        resolve(latest);
      };
      const timer = setTimeout(finish, timeoutMs);
      const read = async (): Promise<void> => {
        isReading = true;
        for (let isBehind = true; isBehind && !isOver; ) {
          isBehind = await this.refresh(run.id).then(
            ({ isStale = false }) => isStale,
            (error: unknown) => hasCode(error, "BROKER_UNAVAILABLE") && sleep(REREAD_MS, true),
          );
        }
        isReading = false;
      };
      const hear = (state?: RunState): void => {
        if (state?.run && state.run.n >= latest.n) latest = state.run;
        if (test(latest)) finish();
        else if ((!state || state.isStale) && !isReading) void read();
      };
      this.changes.on(run.id, hear);
      signal?.addEventListener("abort", finish);
      if (!this.cached(run.id)) hear(this.known(run.id));
    });
  }

  private known(runId: string): RunState | undefined {
    return this.open.get(runId) ?? this.ended.get(runId);
  }

  private advanced(runId: string, state: RunState, commits: Commit[]): RunState {
    const last = commits.at(-1);
    if (!last) return state;
    const stub = stubIn(last);
    if (stub) throw runRemoved(runId, stub);
    const bytes = commits.reduce((sum, commit) => sum + commit.bytes, state.bytes);
    try {
      return { run: evolve(runId, state.run, commits.flatMap(runEventsOf)), bytes, ...endOf(last) };
    } catch (error) {
      throw this.quarantine(runId, error);
    }
  }
}
