import { chainOfSubject, type EventLog } from "../../bus/log/event-log.js";
import type { LogReader } from "../../bus/log/log-follower.js";
import type { Delivery } from "../../bus/queues/puller.js";
import { hasCode, isBureauError } from "../../contracts/errors/errors.js";
import { runEventsOf, stubIn } from "../../contracts/events/codec.js";
import { CONTROL_CHAIN, type Commit, isRunChain } from "../../contracts/events/commit.js";
import type { Logger } from "../../telemetry/log.js";
import type { ControlLog } from "../control/control-log.js";
import { type Bookmark, bookmarkOf } from "../health/bookmarks.js";
import type { LogWatch } from "../health/log-watch.js";
import { explain } from "../runtime/explain.js";
import type { RunStore } from "../runtime/run-store.js";
import type { Projection } from "./projection.js";
import type { Projections } from "./projections.js";

export interface FeedParts {
  events: EventLog;
  store: RunStore;
  control: ControlLog;
  watch: LogWatch;
  projections: Projections;
  log: Logger;
  /** Hook: hears of each commit, in order, on every gateway. */
  onCommit(commit: Commit): void;
}

/** Folds each commit of the log into the projections. */
export class Feed implements LogReader {
  constructor(private readonly parts: FeedParts) {}

  cursor(): number {
    return Math.min(...this.parts.projections.all.map(({ cursor }) => cursor));
  }

  onRestart(error: unknown): void {
    this.parts.log.debug({ error }, "The feed restarts");
  }

  async absorb({ seq, message }: Delivery): Promise<void> {
    const { events, watch, projections, onCommit, log } = this.parts;
    // What a broker sends after a break may be from another log.
    await watch.prove();
    const behind = projections.all.filter(({ cursor }) => cursor < seq);
    let bookmark: Bookmark | undefined;
    try {
      const commit = await events.decodeFresh({ seq, subject: message.subject, data: message.data });
      await this.project(commit, behind).catch((error: unknown) => {
        if (!hasCode(error, "RUN_QUARANTINED")) throw error;
        for (const projection of behind) projection.quarantine(commit.chain, seq);
      });
      onCommit(commit);
      watch.see(commit);
      bookmark = bookmarkOf(commit);
    } catch (error) {
      if (isBureauError(error) && error.retryable) throw error;
      // One unreadable commit must not stop the rest.
      const chain = chainOfSubject(message.subject);
      if (isRunChain(chain)) for (const projection of behind) projection.quarantine(chain, seq);
      explain(log, error);
    }
    for (const projection of behind) {
      projection.cursor = seq;
      projection.bookmark = bookmark ?? projection.bookmark;
    }
  }

  private async project(commit: Commit, behind: Projection[]): Promise<void> {
    const { events, store, control, projections } = this.parts;
    if (!isRunChain(commit.chain)) {
      for (const projection of behind) projection.project(commit);
      if (commit.chain === CONTROL_CHAIN && commit.seq > control.revision) await control.refresh();
      return;
    }
    const stub = stubIn(commit);
    if (stub) {
      store.forget(commit.chain);
      for (const seq of stub.seqs) events.forget(seq);
      for (const projection of behind) projection.projectStub(commit, stub);
      return;
    }
    if (behind.includes(projections.readModel)) projections.readModel.noteTraces(commit);
    const state = await store.including(commit);
    if (!state.run) return;
    const runEvents = runEventsOf(commit);
    for (const projection of behind) await projection.projectRun(commit, state.run, runEvents);
    store.announce(commit.chain, state);
  }
}
