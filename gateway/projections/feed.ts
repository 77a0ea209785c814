import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, DeliverPolicy } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { unavailable } from "../../bus/connection/requester.js";
import { chainOfSubject } from "../../bus/log/event-log.js";
import { type Delivery, Puller } from "../../bus/queues/puller.js";
import { isBureauError } from "../../contracts/errors/errors.js";
import { isRunChain } from "../../contracts/events/commit.js";
import { streams } from "../../contracts/runtime/subjects.js";
import { bookmarkOf } from "../health/bookmarks.js";
import type { Services } from "../services.js";
import { indexDecision } from "./projections.js";

const WINDOW = 256;
const RETRY_MS = 200;
const CATCH_UP_MS = 20_000;

/** Follows the log into the index, through a consumer of its own that it replaces at any sign of trouble. */
export class Feed {
  private readonly following: Promise<void>;
  private stopped = false;
  private interrupt = (): void => {};

  constructor(private readonly services: Services) {
    this.following = this.follow();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.interrupt();
    await this.following;
  }

  private async follow(): Promise<void> {
    while (!this.stopped) {
      await this.followOneConsumer().catch((error: unknown) => this.services.log.debug({ error }, "The feed restarts"));
      if (!this.stopped) await sleep(RETRY_MS);
    }
  }

  private async followOneConsumer(): Promise<void> {
    const { manager, nc } = this.services.streams;
    const { name } = await manager.consumers.add(streams.events, {
      ack_policy: AckPolicy.None,
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: this.services.index.cursor + 1,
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
    const { services } = this;
    // What a broker sends after a break may be from another log.
    await services.watch.prove();
    try {
      const entry = await services.events.decodeFresh({ seq, subject: message.subject, data: message.data });
      await indexDecision(services, entry);
      services.checkpointer.witness.see(entry);
      services.watch.see(entry);
      services.index.bookmark = bookmarkOf(entry);
    } catch (error) {
      if (isBureauError(error) && error.retryable) throw error;
      // One unreadable decision must not stop the rest.
      const chain = chainOfSubject(message.subject);
      if (isRunChain(chain)) services.index.quarantine(chain, seq);
      services.explain(error);
    }
    services.index.cursor = seq;
  }
}

/** Waits until the index holds every decision acknowledged before the call. False when the time ran out. */
export async function indexCaughtUp({ events, index, closing }: Services, timeoutMs: number): Promise<boolean> {
  const giveUpAt = Date.now() + timeoutMs;
  const lastSeq = await events.lastSeq(">");
  while (index.cursor < lastSeq && Date.now() < giveUpAt && !closing.aborted) await sleep(5);
  return index.cursor >= lastSeq;
}

export async function awaitIndex(services: Services): Promise<void> {
  if (!(await indexCaughtUp(services, CATCH_UP_MS))) throw unavailable("This gateway's index is behind the stream.");
}
