import { setTimeout as sleep } from "node:timers/promises";
import { createInbox, type Msg, type NatsConnection, nanos, type Subscription } from "@nats-io/transport-node";
import { steadyNow } from "../../telemetry/steady-clock.js";
import { publishBatched } from "../connection/publish-batched.js";

/** One delivery of a stored message. */
export class Delivery {
  /** 1 for the first time that the broker hands the message out. */
  readonly count: number;
  readonly seq: number;
  /** When it was stored, in nanoseconds. */
  readonly storedAt: string;

  constructor(readonly message: Msg) {
    // The newer form of the ack subject has a domain and an account hash before the stream's name.
    const tokens = (message.reply ?? "").split(".");
    const [count, seq, _position, storedAt = ""] = tokens.slice(tokens.length === 9 ? 4 : 6);
    this.count = Number(count);
    this.seq = Number(seq);
    this.storedAt = storedAt;
  }
}

/** `leave` says nothing to the broker, which delivers the message again after its ack wait. */
export type Settlement = "ack" | "retry" | "leave";

interface PullOptions {
  nc: NatsConnection;
  stream: string;
  consumer: string;
  /** The most messages that are asked for or in hand at once. */
  slots: number;
  /** How often to tell the broker that the messages in hand are still being worked on. */
  keepAliveMs?: number;
  /** Where the consumer ranks its pullers, one gets only what those of a lower rank have no slot for. */
  rank?(): number;
  /** Must not reject. */
  handle(delivery: Delivery): Promise<Settlement>;
}

/** Short, because a pull that a dead server took is noticed only when it should have expired. */
const PULL_MS = 3000;
const PULL_GRACE_MS = 1000;
const PAUSE_MS = 200;
const EXPIRED = 408;
const RANK_MAX = 9;
export const RANKED_GROUP = "ranked";
const REPLIES = { ack: "+ACK", retry: `-NAK {"delay":${nanos(PAUSE_MS)}}` };

/** For a delivery that its handler left. */
export function acknowledge(nc: NatsConnection, { message }: Delivery): void {
  publishBatched(nc, { subject: message.reply ?? "", data: REPLIES.ack });
}

/** Takes only what it has slots for, which the client library's `consume` cannot do: it prefetches. */
export class Puller {
  private readonly inHand = new Map<Delivery, Promise<void>>();
  /** By what ends each. */
  private readonly openPulls = new Map<() => void, Subscription>();
  private readonly keepAlive: NodeJS.Timeout | undefined;
  private asked = 0;
  private refill: NodeJS.Immediate | undefined;
  private pausedUntil = 0;
  private stopped = false;

  constructor(private readonly options: PullOptions) {
    const { keepAliveMs } = options;
    if (keepAliveMs) {
      this.keepAlive = setInterval(() => {
        for (const delivery of this.inHand.keys()) this.tell(delivery, "+WPI");
      }, keepAliveMs);
    }
    onReconnect(options.nc).add(this.restart);
    this.pull();
  }

  get busy(): number {
    return this.inHand.size;
  }

  /** Stops asking, and resolves when the messages in hand are settled. */
  async drain(): Promise<void> {
    this.stopped = true;
    onReconnect(this.options.nc).delete(this.restart);
    // What the broker has already sent would otherwise wait out the ack wait, and count as a lost worker.
    const arrived = Promise.allSettled([...this.openPulls.values()].map((subscription) => subscription.drain()));
    await Promise.race([arrived, sleep(PULL_GRACE_MS, undefined, { ref: false })]);
    for (const end of this.openPulls.keys()) end();
    await Promise.all(this.inHand.values());
    clearInterval(this.keepAlive);
    // The last acks leave at the end of this turn.
    await new Promise(setImmediate);
  }

  private readonly restart = (): void => {
    for (const end of this.openPulls.keys()) end();
  };

  private tell({ message }: Delivery, word: string): void {
    publishBatched(this.options.nc, { subject: message.reply ?? "", data: word });
  }

  private pullSoon(): void {
    this.refill ??= setImmediate(() => {
      this.refill = undefined;
      this.pull();
    });
  }

  private pull(): void {
    const { nc, stream, consumer, slots, rank } = this.options;
    let left = slots - this.inHand.size - this.asked;
    const isWorthAsking = left > 0 && (this.asked === 0 || left >= slots / 2);
    if (this.stopped || nc.isClosed() || !isWorthAsking || steadyNow() < this.pausedUntil) return;
    const end = (): void => {
      if (!this.openPulls.delete(end)) return;
      clearTimeout(timer);
      subscription.unsubscribe();
      this.asked -= left;
      this.pullSoon();
    };
    const fail = (): void => {
      this.pausedUntil = steadyNow() + PAUSE_MS;
      setTimeout(() => this.pullSoon(), PAUSE_MS + 5).unref();
      end();
    };
    const inbox = createInbox();
    const timer = setTimeout(fail, PULL_MS + PULL_GRACE_MS);
    const subscription = nc.subscribe(inbox, {
      callback: (error, message) => {
        if (error || !message.reply) return message?.headers?.code === EXPIRED ? end() : fail();
        left -= 1;
        this.asked -= 1;
        this.take(new Delivery(message));
        if (left === 0) end();
      },
    });
    this.openPulls.set(end, subscription);
    this.asked += left;
    const ranked = rank && { group: RANKED_GROUP, priority: Math.min(rank(), RANK_MAX) };
    const request = JSON.stringify({ batch: left, expires: nanos(PULL_MS), ...ranked });
    nc.publish(`$JS.API.CONSUMER.MSG.NEXT.${stream}.${consumer}`, request, { reply: inbox });
  }

  private take(delivery: Delivery): void {
    const settled = this.options.handle(delivery).then((settlement) => {
      if (settlement !== "leave") this.tell(delivery, REPLIES[settlement]);
      this.inHand.delete(delivery);
      this.pullSoon();
    });
    this.inHand.set(delivery, settled);
  }
}

const reconnectListeners = new WeakMap<NatsConnection, Set<() => void>>();

function onReconnect(nc: NatsConnection): Set<() => void> {
  const known = reconnectListeners.get(nc);
  if (known) return known;
  const listeners = new Set<() => void>();
  reconnectListeners.set(nc, listeners);
  void (async () => {
    for await (const { type } of nc.status())
      if (type === "reconnect") for (const listener of [...listeners]) listener();
  })();
  return listeners;
}
