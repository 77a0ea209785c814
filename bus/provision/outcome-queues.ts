import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { AckPolicy, DeliverPolicy, RetentionPolicy, type StreamInfo } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import {
  clientOfNatsName,
  consumers,
  OUTCOME_QUEUE_GROUP,
  streams,
  subjects,
} from "../../contracts/runtime/subjects.js";
import { unlessMissing } from "../connection/missing.js";
import type { Streams } from "../connection/streams.js";
import { keepsAcked, outcomeConsumer, trimAll, withOnlyUnread } from "../queues/acked-outcomes.js";
import { FILLER, holdsWithin } from "../queues/rewrite.js";
import { ensureConsumer, ensureStream, persist, type StreamSettings } from "./ensure.js";
import { CAPPED_EACH, type Durability, flushesEachWrite, onDisk } from "./stream-settings.js";

interface OutcomeSettings extends Durability {
  queuedOutcomesMax: number;
}

export const OUTCOME_ACK_WAIT_MS = 30_000;
export const OUTCOME_WAIT_MS = 7 * 24 * 3_600_000;
/** Acked outcomes count against the cap until they are trimmed, which a smaller cap would feel. */
const TRIMMED_CAP_MIN = 50_000;
const LEASE_MS = 10_000;
const DRAIN_MS = 1000;
/** For a publish that the broker had routed to the stream just before it was closed. */
const ARRIVAL_MS = 100;
const OPEN = subjects.outcome("*");
const CLOSED = subjects.outcome(FILLER);

function retentionOf(settings: OutcomeSettings): RetentionPolicy {
  const isTrimmed = flushesEachWrite(settings) && settings.queuedOutcomesMax >= TRIMMED_CAP_MIN;
  return isTrimmed ? RetentionPolicy.Limits : RetentionPolicy.Workqueue;
}

function streamOf({ replicas, queuedOutcomesMax }: OutcomeSettings, retention: RetentionPolicy): StreamSettings {
  return {
    ...onDisk(streams.outcomes, OPEN, replicas),
    ...CAPPED_EACH,
    retention,
    max_msgs_per_subject: queuedOutcomesMax,
    max_age: nanos(OUTCOME_WAIT_MS),
    allow_msg_ttl: true,
  };
}

export function isOpen({ config }: StreamInfo): boolean {
  return config.subjects.includes(OPEN);
}

function look({ manager }: Streams): Promise<StreamInfo | undefined> {
  return persist(`stream ${streams.outcomes}`, () => unlessMissing(manager.streams.info(streams.outcomes)));
}

/** Either retention works. A stream cannot change its own, so it is replaced when it is found empty. */
export async function provisionOutcomes(bus: Streams, settings: OutcomeSettings): Promise<void> {
  const retention = retentionOf(settings);
  const info = await look(bus);
  const isToReplace = info && (!isOpen(info) || info.config.retention !== retention);
  if (isToReplace) await underLease(bus, (isHeld) => replace(bus, settings, isHeld));
  else await ensureStream(bus.manager, streamOf(settings, retention));
}

/** Finishes a replacement that a crash interrupted. One that is only under way may have newer settings than these. */
export function reviveOutcomes(bus: Streams, settings: OutcomeSettings): Promise<void> {
  return underLease(bus, async (isHeld) => {
    const info = await look(bus);
    if (!info || !isOpen(info)) await replace(bus, settings, isHeld);
  });
}

/** Leaves the stream open, whether it is the old one or a new one, which has no consumers yet. */
async function replace(bus: Streams, settings: OutcomeSettings, isHeld: () => boolean): Promise<void> {
  const { manager } = bus;
  const wanted = retentionOf(settings);
  const old = await look(bus);
  const emptied = old && old.config.retention !== wanted && (await closeAndDrain(bus, old).catch(() => undefined));
  if (emptied && isHeld()) await manager.streams.delete(streams.outcomes).catch(() => {});
  const retention = (await look(bus))?.config.retention ?? wanted;
  // The numbering goes on, or a late ack of an earlier outcome could be taken for that of a new one.
  await ensureStream(manager, streamOf(settings, retention), emptied ? { first_seq: emptied.state.last_seq + 1 } : {});
}

/** Two at once could delete the stream that the other had just made. The broker removes the consumer when it lapses. */
async function underLease({ manager }: Streams, work: (isHeld: () => boolean) => Promise<void>): Promise<void> {
  const lease = {
    durable_name: consumers.outcomesLease,
    description: randomUUID(),
    ack_policy: AckPolicy.Explicit,
    deliver_policy: DeliverPolicy.New,
    inactive_threshold: nanos(LEASE_MS),
  };
  let since: number | undefined;
  await persist(`consumer ${lease.durable_name}`, async () => {
    const askedAt = performance.now();
    const { created, ts = "" } = await manager.consumers.add(streams.events, lease);
    // An earlier try, whose answer was lost, may have made it.
    since = askedAt - (Date.parse(ts) - Date.parse(created));
  });
  const isHeld = (): boolean => performance.now() - (since ?? 0) < LEASE_MS / 2;
  await work(isHeld);
  if (isHeld()) await manager.consumers.delete(streams.events, lease.durable_name).catch(() => {});
}

/** Gives the stream's state if it is then closed to publishes and empty. Gateways repeat what they cannot publish. */
async function closeAndDrain(bus: Streams, old: StreamInfo): Promise<StreamInfo | undefined> {
  const { js, manager } = bus;
  let info = old;
  const isEmpty = async (): Promise<boolean> => {
    if (keepsAcked(old)) await trimAll(bus);
    info = await manager.streams.info(streams.outcomes);
    return info.state.messages === 0;
  };
  const isAwaited = !(await isEmpty()) && Date.parse(info.ts ?? "") - Date.parse(info.state.first_ts) > LEASE_MS;
  if (isAwaited) return undefined;
  await manager.streams.update(streams.outcomes, { subjects: [CLOSED] });
  await sleep(ARRIVAL_MS);
  // Once this is stored, so is every publish that came before it.
  await js.publish(CLOSED, "");
  await manager.streams.purge(streams.outcomes, { filter: CLOSED });
  return (await holdsWithin(DRAIN_MS, isEmpty)) && !isOpen(info) ? info : undefined;
}

/** Gives a client's unread outcomes to one NATS name, and takes them from any other. */
export async function routeOutcomes(bus: Streams, natsName: string): Promise<void> {
  const { manager } = bus;
  const client = clientOfNatsName(natsName);
  await persist(`the outcomes of ${client}`, async () => {
    if (await outcomeConsumer(bus, natsName)) return;
    // The stream keeps its messages when a consumer goes, and a work queue takes no second one for the same subject.
    for await (const { name } of manager.consumers.list(streams.outcomes)) {
      if (name === natsName || clientOfNatsName(name) !== client) continue;
      const remove = (): Promise<unknown> => unlessMissing(manager.consumers.delete(streams.outcomes, name));
      if (keepsAcked(await manager.streams.info(streams.outcomes))) await withOnlyUnread(bus, [name], remove);
      else await remove();
    }
  });
  await ensureConsumer(manager, streams.outcomes, {
    durable_name: natsName,
    filter_subject: subjects.outcome(client),
    deliver_subject: subjects.push(natsName),
    deliver_group: OUTCOME_QUEUE_GROUP,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(OUTCOME_ACK_WAIT_MS),
    max_deliver: -1,
  });
}
