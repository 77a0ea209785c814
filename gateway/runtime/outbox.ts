import type { StreamMessage } from "../../bus/connection/streams.js";
import { advanceDispatchCursor, dispatchCursor } from "../../bus/log/dispatch-cursor.js";
import { chainOfSubject, type EventLog } from "../../bus/log/event-log.js";
import { hasCode } from "../../contracts/errors/errors.js";
import { type Commit, isRunChain } from "../../contracts/events/commit.js";
import type { Logger } from "../../telemetry/log.js";
import type { LogWatch } from "../health/log-watch.js";
import { explain } from "./explain.js";
import { Horizon } from "./horizon.js";

/** How long a commit is left to the gateway that appended it. */
const TAKE_OVER_MS = 2000;
const TAKEN_AT_ONCE = 128;

/**
 * The log is the outbox. A gateway dispatches its own commits at once, from memory, and tells the others.
 * A place that nobody has accounted for in time is read from the log and dispatched by whoever notices.
 */
export class Outbox {
  /** Every place up to here is dispatched. */
  private cursor: number;
  private savedCursor: number;
  /** The places beyond the cursor that are. */
  private readonly done = new Set<number>();
  private readonly underWay = new Map<number, Promise<boolean>>();
  private readonly horizon = new Horizon(TAKE_OVER_MS);

  constructor(
    private readonly events: EventLog,
    private readonly watch: Pick<LogWatch, "prove" | "lastSeq">,
    private readonly dispatch: (commit: Commit) => Promise<void>,
    private readonly log: Logger,
    cursor: number,
  ) {
    this.cursor = cursor;
    this.savedCursor = cursor;
  }

  /** How many commits are not known to be dispatched. */
  get lag(): number {
    return Math.max(0, this.watch.lastSeq - this.cursor - this.done.size);
  }

  /** False when it must be tried again, which `takeOver` does. */
  send(commit: Commit): Promise<boolean> {
    return this.account(commit.seq, commit.chain, this.dispatch(commit));
  }

  noteDone(seq: number): void {
    if (seq === this.cursor + 1) this.advanceTo(seq);
    else if (seq > this.cursor) this.done.add(seq);
  }

  /** Dispatches what is overdue: the last commits of a gateway that died or is cut off, and those that failed here. */
  async takeOver(until: AbortSignal): Promise<void> {
    this.horizon.note(this.watch.lastSeq);
    const { overdue } = this.horizon;
    if (overdue <= this.cursor) return;
    await this.watch.prove();
    this.adopt(await dispatchCursor(this.events.streams));
    const isOwed = (seq: number): boolean => seq > this.cursor && !this.done.has(seq) && !this.underWay.has(seq);
    for (let seq = this.cursor + 1; seq <= overdue && !until.aborted; ) {
      let count = 0;
      while (count < TAKEN_AT_ONCE && seq + count <= overdue && isOwed(seq + count)) count++;
      const through = count > 0 ? await this.takeFromLog(seq, count, isOwed) : seq;
      if (through < seq) return;
      seq = Math.max(seq, Math.min(through, seq + count - 1), this.cursor) + 1;
    }
  }

  /** It also follows the others' cursor, or one lost receipt would make an unfit gateway keep every later place. */
  async save(): Promise<void> {
    const { cursor } = this;
    if (cursor === this.savedCursor && this.done.size === 0) return;
    // A cursor from a log that has lost its end would pass over the commits that take the lost places.
    await this.watch.prove();
    this.savedCursor = await advanceDispatchCursor(this.events.streams, cursor);
    this.adopt(this.savedCursor);
  }

  async drain(): Promise<void> {
    while (this.underWay.size > 0) await Promise.all(this.underWay.values());
  }

  /** Returns how far it has read. */
  private async takeFromLog(from: number, count: number, isOwed: (seq: number) => boolean): Promise<number> {
    const { events } = this;
    const { messages, through } = await events.stretch(from, count);
    const stored = new Set(messages.map(({ seq }) => seq));
    // Retention and erasure leave empty places, and at times millions of them in a row.
    if (from === this.cursor + 1) this.adopt((messages[0]?.seq ?? through + 1) - 1);
    for (let seq = from; seq < from + count && seq <= through; seq++) if (!stored.has(seq)) this.noteDone(seq);
    const resend = (message: StreamMessage): Promise<boolean> =>
      this.account(message.seq, chainOfSubject(message.subject), events.decode(message).then(this.dispatch));
    await Promise.all(messages.filter(({ seq }) => seq < from + count && isOwed(seq)).map(resend));
    return through;
  }

  private account(seq: number, chain: string, dispatching: Promise<void>): Promise<boolean> {
    const settle = (isDone: boolean): boolean => {
      this.underWay.delete(seq);
      if (isDone) this.noteDone(seq);
      return isDone;
    };
    const settled = dispatching.then(
      () => settle(true),
      (error: unknown) => {
        const failure = explain(this.log, error, isRunChain(chain) ? chain : undefined);
        // During an upgrade, a newer gateway can read it.
        return settle(!failure.retryable && !hasCode(failure, "FORMAT_UNKNOWN"));
      },
    );
    this.underWay.set(seq, settled);
    return settled;
  }

  private adopt(cursor: number): void {
    if (cursor <= this.cursor) return;
    for (const seq of this.done) if (seq <= cursor) this.done.delete(seq);
    this.advanceTo(cursor);
  }

  private advanceTo(seq: number): void {
    this.cursor = seq;
    while (this.done.delete(this.cursor + 1)) this.cursor++;
  }
}
