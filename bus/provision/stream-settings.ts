import { AckPolicy, DiscardPolicy, RetentionPolicy, StorageType } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import type { ConsumerSettings, StreamSettings } from "./ensure.js";

export const GATEWAY_ACK_WAIT_MS = 5_000;
const DUPLICATE_WINDOW_MS = 120_000;
/** Above the broker's defaults: 1,000 consumers a stream, and 512 open pulls a consumer (one a free slot). */
const CONSUMERS_MAX = 100_000;
const OPEN_PULLS_MAX = 65_536;

/** For a stream in which each subject is a queue with a consumer and a cap of its own. */
export const CAPPED_EACH = { discard_new_per_subject: true, max_consumers: CONSUMERS_MAX };

export interface Durability {
  fsync?: "interval" | "always";
  replicas: number;
}

/** A cluster groups its writes. A lone broker does not, and an ack on a work queue is a write too. */
export function flushesEachWrite({ fsync, replicas }: Durability): boolean {
  return fsync === "always" && replicas === 1;
}

export function onDisk(name: string, subject: string, replicas: number): StreamSettings {
  return {
    name,
    subjects: [subject],
    storage: StorageType.File,
    num_replicas: replicas,
    // When full, refuse the new message. The default would silently drop the oldest.
    discard: DiscardPolicy.New,
    duplicate_window: nanos(DUPLICATE_WINDOW_MS),
  };
}

export function workQueue(name: string, subject: string, replicas: number): StreamSettings {
  return { ...onDisk(name, subject, replicas), retention: RetentionPolicy.Workqueue };
}

export function pullConsumer(name: string, ackWaitMs: number): ConsumerSettings {
  return {
    durable_name: name,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(ackWaitMs),
    max_deliver: -1,
    max_waiting: OPEN_PULLS_MAX,
  };
}
