import { EventEmitter } from "node:events";
import { LRUCache } from "lru-cache";
import type { EventLog } from "../../bus/log/event-log.js";
import { type BureauError, codedError, hasCode } from "../../contracts/errors/errors.js";
import { runEventsOf, stubIn } from "../../contracts/events/codec.js";
import type { Commit } from "../../contracts/events/commit.js";
import { runRemoved } from "../../contracts/events/signed-events.js";
import { evolve } from "../../engine/run/evolve.js";
import type { Run } from "../../engine/run/run.js";
import { type ChainEnd, endOf, NO_CHAIN } from "../control/chains.js";

export interface RunState extends ChainEnd {
  run: Run | undefined;
  /** The size of its events, which stands for its size in memory. */
  bytes: number;
}

export const NO_RUN: RunState = { ...NO_CHAIN, run: undefined, bytes: 0 };

const OPEN_BYTES_MAX = 96 * 1024 * 1024;
const ENDED_BYTES_MAX = 4 * 1024 * 1024;

function cacheOf(maxSize: number): LRUCache<string, RunState> {
  return new LRUCache({ maxSize, sizeCalculation: ({ bytes }) => Math.min(bytes, maxSize / 2) });
}

/** Runs as this gateway last saw them. Anything here may lag, and only the log's leader can confirm it. */
export class RunStore {
  // Apart, so that a stream of finished runs cannot push out those under way, nor grow to their allowance.
  private readonly open = cacheOf(OPEN_BYTES_MAX);
  private readonly ended = cacheOf(ENDED_BYTES_MAX);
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
    return this.open.get(runId) ?? this.ended.get(runId);
  }

  remember(runId: string, state: RunState): RunState {
    const known = this.cached(runId);
    if (known && known.seq >= state.seq) return known;
    if (!state.run) return state;
    const [home, other] = state.run.end ? [this.ended, this.open] : [this.open, this.ended];
    other.delete(runId);
    home.set(runId, state);
    return state;
  }

  forget(runId: string): void {
    this.open.delete(runId);
    this.ended.delete(runId);
  }

  /** The run with every decision acknowledged before the call. */
  async refresh(runId: string): Promise<RunState> {
    const known = this.cached(runId) ?? NO_RUN;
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
    const known = this.cached(commit.chain) ?? NO_RUN;
    if (known.seq >= commit.seq) return known;
    if (commit.events[0]?.n !== known.head.n + 1) return this.refresh(commit.chain);
    return this.remember(commit.chain, this.advanced(commit.chain, known, [commit]));
  }

  announce(runId: string, state: RunState): void {
    this.changes.emit(runId, state);
  }

  /** Resolves with the run once it passes the test, or as it stands when the time is up. */
  until(run: Run, test: (run: Run) => boolean, timeoutMs: number, signal?: AbortSignal): Promise<Run> {
    let latest = this.cached(run.id)?.run ?? run;
    if (test(latest) || timeoutMs <= 0 || signal?.aborted) return Promise.resolve(latest);
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.changes.off(run.id, hear);
        signal?.removeEventListener("abort", finish);
        resolve(latest);
      };
      const timer = setTimeout(finish, timeoutMs);
      const hear = (state: RunState): void => {
        if (state.run && state.run.n >= latest.n) latest = state.run;
        if (test(latest)) finish();
      };
      this.changes.on(run.id, hear);
      signal?.addEventListener("abort", finish);
    });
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
