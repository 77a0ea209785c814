import type { StreamMessage } from "../../bus/connection/streams.js";
import { chainOfSubject, type EventLog } from "../../bus/log/event-log.js";
import { hasCode, isBureauError } from "../../contracts/errors/errors.js";
import { runEventsOf, stubIn } from "../../contracts/events/codec.js";
import { CONTROL_CHAIN, type Commit, isRunChain } from "../../contracts/events/commit.js";
import type { Leaf } from "../../contracts/events/signed-events.js";
import type { Logger } from "../../telemetry/log.js";
import type { ControlLog } from "../control/control-log.js";
import type { LogWatch } from "../health/log-watch.js";
import { explain } from "../runtime/explain.js";
import { Horizon } from "../runtime/horizon.js";
import type { RunStore } from "../runtime/run-store.js";
import type { Projection } from "./projection.js";
import type { Projections } from "./projections.js";
import { type Receipt, receiptOf } from "./receipts.js";

export interface FeedParts {
  events: EventLog;
  store: RunStore;
  control: ControlLog;
  watch: LogWatch;
  projections: Projections;
  log: Logger;
  /** Hook: hears of each commit, in order, on every gateway. */
  onCommit(leaf: Leaf): void;
}

/** How long a place's receipt is awaited before its commit is read from the log. */
const PATIENCE_MS = 200;
const LOOK_MS = 50;
const READ_AT_ONCE = 500;
const WAITING_MAX = 50_000;

/** Folds each commit into the projections, in the log's order: by its receipt, and for want of one from the log. */
export class Feed {
  /** By place, what has come ahead of its turn. */
  private readonly waiting = new Map<number, { receipt: Receipt; commit?: Commit }>();
  private readonly horizon = new Horizon(PATIENCE_MS);
  private readonly looking = setInterval(() => this.look(), LOOK_MS);
  private cursor: number;
  /** No receipt will come for what the log held at the start. */
  private readonly startsAfter: number;
  private folding: Promise<void> | undefined;
  private isStopped = false;

  constructor(private readonly parts: FeedParts) {
    this.cursor = Math.min(...parts.projections.all.map(({ cursor }) => cursor));
    this.startsAfter = parts.watch.lastSeq;
    this.look();
  }

  /** For a commit that this gateway has just appended. Returns its receipt. */
  takeOwn(commit: Commit): Receipt {
    const state = this.parts.store.cached(commit.chain);
    const run = state?.seq === commit.seq ? state.run : undefined;
    const receipt = receiptOf(commit, run, run && runEventsOf(commit));
    const keyMoves = receipt.run?.agenda.keyMoves;
    if (keyMoves) this.parts.projections.agenda.keys.noteOwn(keyMoves);
    this.take(receipt, run ? undefined : commit);
    return receipt;
  }

  hear(receipt: Receipt): void {
    const { store, watch } = this.parts;
    watch.see(receipt);
    if (receipt.run) store.noteCommit(receipt.chain, receipt.seq, { isSettled: !receipt.run.agenda.pending });
    this.take(receipt);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearInterval(this.looking);
    await this.folding;
  }

  private take(receipt: Receipt, commit?: Commit): void {
    if (receipt.seq <= this.cursor || this.waiting.size >= WAITING_MAX) return;
    this.waiting.set(receipt.seq, { receipt, commit });
    if (receipt.seq === this.cursor + 1) this.advance();
  }

  private look(): void {
    this.horizon.note(this.parts.watch.lastSeq);
    this.advance();
  }

  /** Receipts are folded at once, so whoever hears of a decision finds it in the projections. */
  private advance(): void {
    // What cannot be written would pile up in memory, and can be read from the log later.
    while (!this.folding && !this.isStopped && !this.parts.projections.fault) {
      const next = this.waiting.get(this.cursor + 1);
      const overdue = Math.max(this.startsAfter, this.horizon.overdue);
      if (!next && overdue <= this.cursor) return;
      const before = this.cursor;
      const folding = next?.receipt.run ? this.fold(next.receipt) : this.read(next?.commit, overdue);
      this.folding = folding?.then(
        () => {
          this.folding = undefined;
          if (this.cursor > before) this.advance();
        },
        (error: unknown) => {
          this.folding = undefined;
          if (!this.isStopped) explain(this.parts.log, error);
        },
      );
    }
  }

  /** The places from the cursor on that have no run's receipt, as far as none is still awaited. */
  private async read(own: Commit | undefined, overdue: number): Promise<void> {
    const { events, watch } = this.parts;
    if (own) return this.absorb(own.seq, own.chain, own);
    const from = this.cursor + 1;
    const isWanted = (seq: number): boolean => {
      const heard = this.waiting.get(seq);
      return heard ? !heard.receipt.run : seq <= overdue;
    };
    let count = 1;
    while (count < READ_AT_ONCE && isWanted(from + count)) count++;
    const { messages, through } = await events.stretch(from, count);
    // What a broker sends after a break may be from another log.
    await watch.prove();
    for (const message of messages) {
      if (this.isStopped) return;
      const heard = this.waiting.get(message.seq)?.receipt;
      await (heard?.run ? this.fold(heard) : this.absorb(message.seq, chainOfSubject(message.subject), message));
    }
    this.reach(through);
  }

  private async absorb(seq: number, chain: string, stored: Commit | StreamMessage): Promise<void> {
    const { events, watch, projections, log } = this.parts;
    try {
      const commit = "events" in stored ? stored : await events.decode(stored);
      const receipt = await this.project(commit).catch((error: unknown) => {
        if (!hasCode(error, "RUN_QUARANTINED")) throw error;
        if (projections.readModel.cursor < seq) projections.readModel.noteTraces(commit);
        if (projections.agenda.cursor < seq) projections.agenda.projectQuarantined(commit);
        for (const projection of this.behind(seq)) projection.quarantine(chain, seq);
        return receiptOf(commit);
      });
      watch.see(receipt);
      await this.fold(receipt);
    } catch (error) {
      if (isBureauError(error) && error.retryable) throw error;
      // One unreadable commit must not stop the rest.
      if (isRunChain(chain)) for (const projection of this.behind(seq)) projection.quarantine(chain, seq);
      explain(log, error);
      this.reach(seq);
    }
  }

  /** Folds in what a receipt has no room for, and gives the receipt. */
  private async project(commit: Commit): Promise<Receipt> {
    const { store, control } = this.parts;
    if (!isRunChain(commit.chain)) {
      for (const projection of this.behind(commit.seq)) projection.project(commit);
      if (commit.chain === CONTROL_CHAIN && commit.seq > control.revision) await control.refresh();
      return receiptOf(commit);
    }
    const stub = stubIn(commit);
    if (!stub) return receiptOf(commit, (await store.including(commit)).run, runEventsOf(commit));
    store.forget(commit.chain);
    for (const projection of this.behind(commit.seq)) projection.projectStub(commit, stub);
    return receiptOf(commit);
  }

  /** It waits only where a failure must be counted. */
  private fold(receipt: Receipt): Promise<void> | undefined {
    const { projections, onCommit } = this.parts;
    const { agenda, readModel } = projections;
    const { seq, chain, n, hash, run } = receipt;
    const finish = (): undefined => {
      if (run && readModel.cursor < seq) readModel.projectRun(receipt, run.readModel);
      onCommit([seq, chain, n, hash]);
      this.reach(seq, receipt);
    };
    const counting = run && agenda.cursor < seq ? agenda.projectRun(receipt, run.agenda) : undefined;
    return counting ? counting.then(finish) : finish();
  }

  private behind(seq: number): Projection[] {
    return this.parts.projections.all.filter(({ cursor }) => cursor < seq);
  }

  private reach(seq: number, receipt?: Receipt): void {
    if (seq <= this.cursor) return;
    if (seq === this.cursor + 1) this.waiting.delete(seq);
    else for (const place of this.waiting.keys()) if (place <= seq) this.waiting.delete(place);
    this.cursor = seq;
    for (const projection of this.parts.projections.all) projection.reach(seq, receipt);
  }
}
