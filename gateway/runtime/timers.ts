import pMap from "p-map";
import type { Run } from "../../engine/run/run.js";
import type { ControlLog } from "../control/control-log.js";
import type { Peers } from "../control/peers.js";
import type { Agenda } from "./agenda.js";
import { explain } from "./explain.js";
import type { RunHandler } from "./run-handler.js";
import type { RunStore } from "./run-store.js";
import { Ticker, type TickerParts } from "./ticker.js";

interface TimerParts extends TickerParts {
  agenda: Pick<Agenda, "dueRuns">;
  store: RunStore;
  control: ControlLog;
  peers: Peers;
}

const PASS_MS = 100;
const TICKS_MAX = 256;
/** Another gateway's share is left to it for this long. */
const GRACE_MS = 500;
/** Runs that are about to fall due are read from the log ahead of their time, as far as memory has room. */
const AHEAD = { ms: 3000, everyMs: 1000, runs: 2000, atOnce: 16 };

/** There are no timer messages. A run that the agenda shows as due gets a harmless tick. */
export class Timers {
  private readonly ticker: Ticker;
  private readonly timer = setInterval(() => this.pass(), PASS_MS);
  private readonly reader = setInterval(() => this.readAhead(), AHEAD.everyMs);
  private reading: Promise<unknown> | undefined;
  /** The last pass left due runs for want of room. */
  private isBehind = false;
  private isStopped = false;

  constructor(private readonly parts: TimerParts) {
    const onTicked = (run: Run): void => {
      parts.onTicked(run);
      if (this.isBehind && this.ticker.size <= TICKS_MAX / 2) this.pass();
    };
    this.ticker = new Ticker({ ...parts, onTicked }, TICKS_MAX);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearInterval(this.timer);
    clearInterval(this.reader);
    await Promise.all([this.reading, this.ticker.drain()]);
  }

  /** Gateways that all ticked the same runs would only refuse each other's commits. */
  private isOwn(runId: string): boolean {
    const { peers, store } = this.parts;
    return Number.parseInt(runId.slice(0, 6), 16) % peers.count === peers.seniors || store.cached(runId) !== undefined;
  }

  private readAhead(): void {
    const { agenda, store, peers, log } = this.parts;
    const read = async (runId: string): Promise<unknown> =>
      // Its tick will meet the same fault, and report it.
      this.isStopped || this.isBehind || !this.isOwn(runId) || store.load(runId).catch(() => {});
    const readAll = async (): Promise<unknown> =>
      pMap(agenda.dueRuns(Date.now() + AHEAD.ms, AHEAD.runs * peers.count), read, { concurrency: AHEAD.atOnce });
    this.reading ??= readAll()
      .catch((error: unknown) => explain(log, error))
      .finally(() => {
        this.reading = undefined;
      });
  }

  private pass(): void {
    const { agenda, control, peers, log } = this.parts;
    this.isBehind = false;
    try {
      if (!control.isConfirmed || this.isStopped) return;
      const limit = 2 * TICKS_MAX * peers.count;
      const due = agenda.dueRuns(Date.now(), limit);
      const own = due.filter((runId) => this.isOwn(runId) && !this.ticker.has(runId));
      const left =
        own.length > 0 || due.length === 0 || peers.isAlone ? [] : agenda.dueRuns(Date.now() - GRACE_MS, limit);
      for (const runId of [...own, ...left]) if (!this.ticker.tick(runId)) this.isBehind = true;
    } catch (error) {
      explain(log, error);
    }
  }
}

/** In place of the timers, for a gateway that must leave earlier runs alone. */
export function tickerOfNewRuns(agenda: Agenda, handler: RunHandler): () => Promise<void> {
  const { cursor } = agenda;
  return async () => {
    for (const id of agenda.dueRuns(Date.now(), -1, cursor)) await handler.execute(id, { type: "tick", data: {} });
  };
}
