import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, DeliverPolicy } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import type { Logger } from "pino";
import { chainOfSubject, type EventLog } from "../../bus/log/event-log.js";
import { type Delivery, Puller } from "../../bus/queues/puller.js";
import { hasCode, isBureauError } from "../../contracts/errors/errors.js";
import { runEventsOf, stubIn } from "../../contracts/events/codec.js";
import { CONTROL_CHAIN, type Commit, isRunChain } from "../../contracts/events/commit.js";
import { streams } from "../../contracts/runtime/subjects.js";
import type { ControlLog } from "../control/control-log.js";
import { type Bookmark, bookmarkOf } from "../health/bookmarks.js";
import type { LogWatch } from "../health/log-watch.js";
import { explain } from "../runtime/explain.js";
import type { RunStore } from "../runtime/run-store.js";
import type { Projection } from "./database.js";
import type { Projections } from "./projections.js";

const WINDOW = 256;
const RETRY_MS = 200;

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

/** Follows the log into the projections, through a consumer of its own that it replaces at any sign of trouble. */
export class Feed {
  private readonly following: Promise<void>;
  private stopped = false;
  private interrupt = (): void => {};

  constructor(private readonly parts: FeedParts) {
    this.following = this.follow();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.interrupt();
    await this.following;
  }

  private async follow(): Promise<void> {
    while (!this.stopped) {
      await this.followOneConsumer().catch((error: unknown) => this.parts.log.debug({ error }, "The feed restarts"));
      if (!this.stopped) await sleep(RETRY_MS);
    }
  }

  private async followOneConsumer(): Promise<void> {
    const { manager, nc } = this.parts.events.streams;
    const { name } = await manager.consumers.add(streams.events, {
      ack_policy: AckPolicy.None,
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: Math.min(...this.parts.projections.all.map(({ cursor }) => cursor)) + 1,
      inactive_threshold: nanos(30_000),
      mem_storage: true,
      num_replicas: 1,
    });
    let isBroken = false;
    let expected = 1;
    let queue = Promise.resolve();
    const broken = new Promise<void>((resolve) => {
      this.interrupt = (): void => {
        isBroken = true;
        resolve();
      };
    });
    const { interrupt } = this;
    const handle = (delivery: Delivery): Promise<"leave"> => {
      queue = queue.then(async () => {
        if (delivery.position !== expected++) interrupt();
        if (!isBroken) await this.absorb(delivery).catch(interrupt);
      });
      return queue.then(() => "leave");
    };
    const puller = new Puller({
      nc,
      stream: streams.events,
      consumer: name,
      slots: WINDOW,
      handle,
      onTrouble: interrupt,
    });
    if (!this.stopped) await broken;
    await puller.drain();
    manager.consumers.delete(streams.events, name).catch(() => {});
  }

  private async absorb({ seq, message }: Delivery): Promise<void> {
    const { events, watch, projections, onCommit, log } = this.parts;
    // What a broker sends after a break may be from another log.
    await watch.prove();
    const behind = projections.all.filter(({ cursor }) => cursor < seq);
    let bookmark: Bookmark | undefined;
    try {
      const commit = await events.decodeFresh({ seq, subject: message.subject, data: message.data });
      await this.project(commit, behind).catch((error: unknown) => {
        if (!hasCode(error, "RUN_QUARANTINED")) throw error;
        projections.quarantine(commit.chain, seq);
      });
      onCommit(commit);
      watch.see(commit);
      bookmark = bookmarkOf(commit);
    } catch (error) {
      if (isBureauError(error) && error.retryable) throw error;
      // One unreadable commit must not stop the rest.
      const chain = chainOfSubject(message.subject);
      if (isRunChain(chain)) projections.quarantine(chain, seq);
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
