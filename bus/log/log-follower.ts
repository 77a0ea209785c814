import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, DeliverPolicy } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { streams } from "../../contracts/runtime/subjects.js";
import type { Streams } from "../connection/streams.js";
import { type Delivery, Puller } from "../queues/puller.js";

const WINDOW = 256;
const RETRY_MS = 200;

export interface LogReader {
  /** The place after which it goes on. */
  cursor(): number;
  /** What it throws is delivered again. */
  absorb(delivery: Delivery): Promise<void>;
  onRestart(cause: unknown): void;
}

/** Delivers the whole log in order, through a consumer of its own that it replaces at any sign of trouble. */
export class LogFollower {
  private readonly following: Promise<void>;
  private stopped = false;
  private interrupt = (): void => {};

  constructor(
    private readonly bus: Streams,
    private readonly reader: LogReader,
  ) {
    this.following = this.follow();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.interrupt();
    await this.following;
  }

  private async follow(): Promise<void> {
    while (!this.stopped) {
      await this.followOneConsumer().catch((error: unknown) => this.reader.onRestart(error));
      if (!this.stopped) await sleep(RETRY_MS);
    }
  }

  private async followOneConsumer(): Promise<void> {
    const { manager, nc } = this.bus;
    const { name } = await manager.consumers.add(streams.events, {
      ack_policy: AckPolicy.None,
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: this.reader.cursor() + 1,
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
        if (!isBroken) await this.reader.absorb(delivery).catch(interrupt);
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
}
