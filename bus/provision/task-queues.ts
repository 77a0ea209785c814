import { randomUUID } from "node:crypto";
import { type JetStreamManager, StorageType, type StreamInfo } from "@nats-io/jetstream";
import { isBureauError } from "../../contracts/errors/errors.js";
import { consumers, streams, subjects } from "../../contracts/runtime/subjects.js";
import { unlessMissing } from "../connection/missing.js";
import { type ConsumerSettings, ensureConsumer, ensureStream, persist } from "./ensure.js";
import { CAPPED_EACH, type Durability, flushesEachWrite, pullConsumer, workQueue } from "./stream-settings.js";

interface TaskSettings extends Durability {
  roles: string[];
  ackWaitMs: number;
  queuedTasksMax: number;
}

async function storageOfTasks(jsm: JetStreamManager): Promise<StorageType | undefined> {
  const info = await persist(`stream ${streams.tasks}`, () => unlessMissing(jsm.streams.info(streams.tasks)));
  return info?.config.storage;
}

function remove(jsm: JetStreamManager, stream: string): Promise<unknown> {
  return persist(`stream ${stream}`, () => unlessMissing(jsm.streams.delete(stream)));
}

/** Throws unless the broker would make such a stream. */
async function tryOut(jsm: JetStreamManager, storage: StorageType, replicas: number): Promise<StorageType> {
  const name = `${streams.tasks}_TRIAL_${randomUUID()}`;
  await ensureStream(jsm, { name, storage, num_replicas: replicas });
  await remove(jsm, name);
  return storage;
}

/** A broker may have no memory store, as under the NATS chart's defaults. The disk then serves. */
async function workableStorage(jsm: JetStreamManager, settings: TaskSettings, now?: StorageType): Promise<StorageType> {
  const take = (storage: StorageType): StorageType | Promise<StorageType> =>
    storage === now ? storage : tryOut(jsm, storage, settings.replicas);
  try {
    // Such a broker is spared the queues, which the log can refill.
    if (flushesEachWrite(settings)) return await take(StorageType.Memory);
  } catch (error) {
    if (!isBureauError(error) || error.retryable) throw error;
  }
  return now ? take(StorageType.File) : StorageType.File;
}

/** A stream cannot change its storage, so it is replaced, once the new kind is known to work. Gateways refill it. */
export async function provisionTasks(jsm: JetStreamManager, settings: TaskSettings): Promise<void> {
  const now = await storageOfTasks(jsm);
  const storage = await workableStorage(jsm, settings, now);
  if (now && now !== storage) await remove(jsm, streams.tasks);
  await ensureTasks(jsm, settings, storage, now !== undefined);
}

/** Makes what a restarted broker has lost, and leaves a stream that is there in its storage. */
export async function reviveTasks(jsm: JetStreamManager, settings: TaskSettings): Promise<void> {
  await ensureTasks(jsm, settings, (await storageOfTasks(jsm)) ?? (await workableStorage(jsm, settings)));
}

async function ensureTasks(
  jsm: JetStreamManager,
  settings: TaskSettings,
  storage: StorageType,
  hadOne = false,
): Promise<void> {
  const queue = {
    ...workQueue(streams.tasks, subjects.task(">"), settings.replicas),
    allow_direct: true,
    ...CAPPED_EACH,
    max_msgs_per_subject: settings.queuedTasksMax,
    storage,
  };
  // Sequences never repeat, or a worker's ack of a task from a lost stream would remove another from the new one.
  await ensureStream(jsm, queue, storage === StorageType.Memory || hadOne ? { first_seq: Date.now() * 1000 } : {});
  const ofRole = (role: string): ConsumerSettings[] => [
    // The queue's own cap is the limit. A second one would stall a role that has many slots.
    { ...pullConsumer(role, settings.ackWaitMs), filter_subject: subjects.task(role), max_ack_pending: -1 },
    { ...pullConsumer(consumers.lanes(role), settings.ackWaitMs), filter_subject: subjects.lanes(role) },
  ];
  await Promise.all(settings.roles.flatMap(ofRole).map((consumer) => ensureConsumer(jsm, streams.tasks, consumer)));
}

/** False for a stream that an earlier version has set up, which takes no task into a lane. */
export function hasLanes({ config }: StreamInfo): boolean {
  return config.subjects.includes(subjects.task(">")) && config.allow_direct;
}
