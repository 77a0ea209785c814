import { type JetStreamManager, jetstreamManager } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { Objm } from "@nats-io/obj";
import { type NatsConnection, nanos } from "@nats-io/transport-node";
import { z } from "zod";
import { parseOrRefuse } from "../../contracts/errors/errors.js";
import { buckets, streams, subjects } from "../../contracts/runtime/subjects.js";
import { ALERT_MEMORY_MS, alertBuckets } from "../../contracts/team/alerts.js";
import { CHAT_BUCKET, SESSION_MS } from "../../contracts/team/chat.js";
import { type Manifest, servingRoles } from "../../contracts/team/manifest.js";
import { Name } from "../../contracts/values/primitives.js";
import { Streams } from "../connection/streams.js";
import { ensureStream, persist, type StreamSettings } from "./ensure.js";
import { provisionOutcomes } from "./outcome-queues.js";
import { onDisk, workQueue } from "./stream-settings.js";
import { provisionTasks } from "./task-queues.js";

const Count = z.number().int().positive();
const ProvisionSettings = z.object({
  replicas: Count.max(5),
  fsync: z.enum(["interval", "always"]).optional(),
  roles: z.array(Name),
  ackWaitMs: Count,
  queuedTasksMax: Count,
  queuedOutcomesMax: Count,
});
export type ProvisionSettings = z.infer<typeof ProvisionSettings>;

const TRANSIT_MS = 600_000;

export function provisionSettingsOf(manifest: Manifest): ProvisionSettings {
  const { ackWait: ackWaitMs, ...broker } = manifest.settings.broker;
  return { ...broker, ackWaitMs, roles: servingRoles(manifest) };
}

/** Creates what all clients share, and updates what has changed. Several may run it at once. */
export async function provision(nc: NatsConnection, options: ProvisionSettings): Promise<void> {
  const settings = parseOrRefuse(ProvisionSettings, options, "BROKER_SETTINGS_INVALID", "A broker setting");
  const jsm = await managerOf(nc);
  await Promise.all([
    ...sharedStreams(settings).map((stream) => ensureStream(jsm, stream)),
    provisionOutcomes(await Streams.open(nc), settings),
    provisionTasks(jsm, settings),
    provisionBuckets(nc, jsm, settings.replicas),
  ]);
}

/** Skips the opening check, which fails while a cluster has no leader. Each later step waits for one. */
export function managerOf(nc: NatsConnection): Promise<JetStreamManager> {
  return jetstreamManager(nc, { checkAPI: false });
}

function sharedStreams({ replicas }: ProvisionSettings): StreamSettings[] {
  return [
    { ...onDisk(streams.events, subjects.event(">"), replicas), allow_direct: true, allow_atomic: true },
    {
      ...workQueue(streams.alerts, subjects.alert(">"), replicas),
      allow_direct: true,
      max_age: nanos(ALERT_MEMORY_MS),
    },
  ];
}

async function provisionBuckets(nc: NatsConnection, jsm: JetStreamManager, replicas: number): Promise<void> {
  const kvm = new Kvm(jsm.jetstream());
  const create = async (stream: string, open: () => Promise<unknown>): Promise<void> => {
    await persist(`bucket ${stream}`, open);
    // Opening a bucket that exists changes nothing in it.
    await ensureStream(jsm, { name: stream, num_replicas: replicas });
  };
  const keyValue = (name: string, ttl = 0): Promise<void> =>
    create(`KV_${name}`, () => kvm.create(name, { replicas, ttl }));
  await Promise.all([
    keyValue(buckets.catalog),
    keyValue(buckets.uploads),
    keyValue(CHAT_BUCKET, SESSION_MS),
    keyValue(buckets.gateways),
    keyValue(buckets.transit, TRANSIT_MS),
    keyValue(alertBuckets.recent, ALERT_MEMORY_MS),
    keyValue(alertBuckets.forever),
    create(`OBJ_${buckets.blobs}`, () => new Objm(nc).create(buckets.blobs, { replicas })),
  ]);
}
