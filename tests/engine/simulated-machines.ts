import { runEventsOf } from "../../contracts/events/codec.js";
import type { RunEvent } from "../../contracts/events/run-events.js";
import type { Firing } from "../../contracts/events/schedule-events.js";
import type { Questions } from "../../engine/facts.js";
import { ClockCheck } from "../../gateway/health/clock.js";
import { MemoryKeyLines } from "../../testkit/memory-key-lines.js";
import { type Decided, Office } from "./harness.js";

/** What ails a machine. One that is deaf gets nothing, and nothing that a mute one sends arrives. */
export type Ailment = "cut off" | "deaf" | "mute" | "frozen" | "disk full";

export const hears = (ailment?: Ailment) => !ailment || ailment === "mute" || ailment === "disk full";
export const isHeard = (ailment?: Ailment) => !ailment || ailment === "deaf" || ailment === "disk full";

/** A decision that waits for its gateway's next group. */
export interface Pending {
  runId: string;
  decided: Decided;
  at: number;
  /** How many commits its run had, which the append expects. */
  commits: number;
  onStored(): void;
  onConflict(): void;
}

export interface Commit {
  runId: string;
  events: RunEvent[];
  /** In a commit of a schedule's chain, which has no run's events. */
  firing?: Firing;
}

/** A model of a gateway's memory: its next group of commits, and its outbox. */
export class Gateway {
  ailment: Ailment | undefined;
  clockAheadMs = 0;
  readonly pending: Pending[] = [];
  /** By place in the log, the commits that it is dispatching. */
  readonly underWay = new Map<number, { isOwn: boolean; effects?: Array<() => void> }>();
  /** The lines of keys, as far as it has folded the log. */
  readonly keys = new MemoryKeyLines();
  folded = 0;
  private readonly done = new Set<number>();

  /** Every place up to `cursor` is dispatched. */
  constructor(public cursor: number) {}

  /** By the real check of its clock. */
  get isSkewed() {
    const check = new ClockCheck();
    check.compare(Date.now() - this.clockAheadMs, 0);
    return check.fault !== undefined;
  }

  get isFit() {
    return !this.ailment && !this.isSkewed;
  }

  fold(log: Commit[], most: number) {
    for (const { runId, events } of log.slice(this.folded, this.folded + most)) {
      this.keys.note(runId, events);
      this.folded++;
    }
  }

  noteDone(place: number) {
    this.done.add(place);
    while (this.done.has(this.cursor + 1)) this.cursor++;
  }

  /** Takes up the places that nobody has accounted for, and says how many. */
  takeOver(savedCursor: number, end: number) {
    const before = this.underWay.size;
    for (let place = this.cursor + 1; place <= end; place++) {
      if (place <= savedCursor) this.noteDone(place);
      else if (!this.done.has(place) && !this.underWay.has(place)) this.underWay.set(place, { isOwn: false });
    }
    return this.underWay.size - before;
  }
}

/** A model of the broker's disk: every run's commits in one order, and the gateways' saved cursor. */
export class LoggedOffice extends Office {
  readonly log: Commit[] = [];
  savedCursor = 0;
  isFull = false;
  /** The gateway that is appending. Nobody dispatches a commit from memory without one. */
  author: Gateway | undefined;
  override readonly questions: Partial<Questions> = {
    hasTurn: (...about) => this.author?.keys.hasTurn(...about) ?? false,
  };
  afterCommit = () => {};
  private synced = { commits: 0, savedCursor: 0 };

  override record(runId: string, decided: Decided, at?: number) {
    if (this.isFull) throw new Error("A commit was stored on a full disk.");
    super.record(runId, decided, at);
    const events = runEventsOf({ events: this.chains.get(runId)?.at(-1) ?? [] });
    const place = this.log.push({ runId, events });
    this.author?.underWay.set(place, { isOwn: true });
    this.afterCommit();
  }

  isCurrent({ runId, commits }: Pending) {
    return this.chains.get(runId)?.length === commits;
  }

  sync() {
    this.synced = { commits: this.log.length, savedCursor: this.savedCursor };
  }

  /** Says whether there was any. */
  dropUnsynced() {
    const lost = this.log.splice(this.synced.commits);
    this.savedCursor = this.synced.savedCursor;
    for (const { runId } of lost) {
      this.chains.get(runId)?.pop();
      const run = this.replayed(runId);
      if (run) this.runs.set(runId, run);
      else this.runs.delete(runId);
    }
    return lost.length > 0;
  }
}
