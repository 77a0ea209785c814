import { AckPolicy, JetStreamApiError, type JetStreamManager } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import pMap from "p-map";
import {
  clientOfNatsName,
  consumers,
  OUTCOME_QUEUE_GROUP,
  streams,
  subjects,
} from "../../contracts/runtime/subjects.js";
import { ensureConsumer, ensureStream, persist, unlessMissing } from "./ensure.js";
import { GATEWAY_ACK_WAIT_MS, pullConsumer, workQueue } from "./stream-settings.js";

export interface ClientSettings {
  replicas: number;
  queuedSubmissionsMax: number;
  queuedSubmissionBytesMax?: number;
}

const OUTCOME_ACK_WAIT_MS = 30_000;
/** The broker's minimum. A repeated key must reach the gateway, which sends the outcome again. */
const SUBMISSION_DUPLICATE_WINDOW_MS = 100;
const MIB = 1024 * 1024;
const SUBMISSION_BYTES = { all: 1024 * MIB, most: 128 * MIB, least: 16 * MIB, onSmallDisk: MIB };
/** A lone broker's word for it, and a cluster's. */
const NO_ROOM = [10047, 10005];
/** Each creation passes through a cluster's one meta leader. */
const CLIENTS_AT_ONCE = 8;

/** A power of two, so that most new clients leave the others' caps alone. */
function shareOf(clients: number): number {
  const { all, most, least } = SUBMISSION_BYTES;
  return Math.max(least, Math.min(most, 2 ** Math.floor(Math.log2(all / clients))));
}

function submissionsOf(natsName: string): string {
  return streams.submissions(clientOfNatsName(natsName));
}

function lacksRoom(error: unknown): boolean {
  const { cause } = error as Error;
  return cause instanceof JetStreamApiError && NO_ROOM.includes(cause.code) && /insufficient/.test(cause.message);
}

/** Gives every client, by its NATS name, a stream for its submissions and a consumer for its outcomes. */
export async function provisionClients(
  jsm: JetStreamManager,
  natsNames: string[],
  settings: ClientSettings,
): Promise<void> {
  // The broker sets each cap aside, and refuses caps that add up to more than its disk.
  for (let bytesMax = settings.queuedSubmissionBytesMax ?? shareOf(natsNames.length); ; bytesMax /= 2) {
    const refusal = await provisionSubmissions(jsm, natsNames, settings, Math.floor(bytesMax));
    if (!refusal) break;
    if (bytesMax / 2 < SUBMISSION_BYTES.onSmallDisk) throw refusal;
  }
  const provisionConsumers = async (natsName: string): Promise<void> => {
    await ensureConsumer(jsm, submissionsOf(natsName), pullConsumer(consumers.intake, GATEWAY_ACK_WAIT_MS));
    await routeOutcomes(jsm, natsName);
  };
  await pMap(natsNames, provisionConsumers, { concurrency: CLIENTS_AT_ONCE });
}

/** Returns the broker's refusal if it lacks room. One at a time, or it sets aside more than it has and then refuses every change. */
async function provisionSubmissions(
  jsm: JetStreamManager,
  natsNames: string[],
  settings: ClientSettings,
  bytesMax: number,
): Promise<unknown> {
  let refusal: unknown;
  for (const natsName of natsNames) {
    await ensureStream(jsm, {
      ...workQueue(submissionsOf(natsName), subjects.submit(natsName), settings.replicas),
      max_msgs: settings.queuedSubmissionsMax,
      max_bytes: bytesMax,
      duplicate_window: nanos(SUBMISSION_DUPLICATE_WINDOW_MS),
    }).catch((error: unknown) => {
      if (!lacksRoom(error)) throw error;
      refusal = error;
    });
  }
  return refusal;
}

/** Hands a client's queues to one key. Any other can then neither submit, nor receive or acknowledge an outcome. */
export async function handQueuesTo(jsm: JetStreamManager, natsName: string): Promise<void> {
  await routeOutcomes(jsm, natsName);
  await ensureStream(jsm, { name: submissionsOf(natsName), subjects: [subjects.submit(natsName)] });
}

/** A queue keeps its messages when its consumer goes, and takes no second consumer for the same subject. */
async function routeOutcomes(jsm: JetStreamManager, natsName: string): Promise<void> {
  const client = clientOfNatsName(natsName);
  await persist(`the outcomes of ${client}`, async () => {
    if (await unlessMissing(jsm.consumers.info(streams.outcomes, natsName))) return;
    for await (const { name } of jsm.consumers.list(streams.outcomes)) {
      const isEarlier = name !== natsName && clientOfNatsName(name) === client;
      if (isEarlier) await unlessMissing(jsm.consumers.delete(streams.outcomes, name));
    }
  });
  await ensureConsumer(jsm, streams.outcomes, {
    durable_name: natsName,
    filter_subject: subjects.outcome(client),
    deliver_subject: subjects.push(natsName),
    deliver_group: OUTCOME_QUEUE_GROUP,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(OUTCOME_ACK_WAIT_MS),
    max_deliver: -1,
  });
}
