import { JetStreamApiError, type JetStreamManager, type PriorityPolicy } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import pMap from "p-map";
import { clientOfNatsName, consumers, streams, subjects } from "../../contracts/runtime/subjects.js";
import type { Streams } from "../connection/streams.js";
import { HELD_MAX } from "../queues/bulk-acks.js";
import { RANKED_GROUP } from "../queues/puller.js";
import { ensureConsumer, ensureStream } from "./ensure.js";
import { routeOutcomes } from "./outcome-queues.js";
import { GATEWAY_ACK_WAIT_MS, pullConsumer, workQueue } from "./stream-settings.js";

export interface ClientSettings {
  replicas: number;
  queuedSubmissionsMax: number;
  queuedSubmissionBytesMax?: number;
}

/** Far above what the gateways have in hand and hold, since a purge does not wake a consumer that has stopped at it. */
const UNACKED_SUBMISSIONS_MAX = 50 * HELD_MAX;
/** The broker's minimum. A repeated key must reach the gateway, which sends the outcome again. */
const SUBMISSION_DUPLICATE_WINDOW_MS = 100;
const MIB = 1024 * 1024;
const SUBMISSION_BYTES = { all: 1024 * MIB, most: 128 * MIB, least: 16 * MIB, onSmallDisk: MIB };
/** A lone broker's word for it, and a cluster's. */
const NO_ROOM = [10047, 10005];
/** Each creation passes through a cluster's one meta leader. */
const CLIENTS_AT_ONCE = 8;

const INTAKE = { ...pullConsumer(consumers.intake, GATEWAY_ACK_WAIT_MS), max_ack_pending: UNACKED_SUBMISSIONS_MAX };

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
export async function provisionClients(bus: Streams, natsNames: string[], settings: ClientSettings): Promise<void> {
  const jsm = bus.manager;
  // The broker sets each cap aside, and refuses caps that add up to more than its disk.
  for (let bytesMax = settings.queuedSubmissionBytesMax ?? shareOf(natsNames.length); ; bytesMax /= 2) {
    const refusal = await provisionSubmissions(jsm, natsNames, settings, Math.floor(bytesMax));
    if (!refusal) break;
    if (bytesMax / 2 < SUBMISSION_BYTES.onSmallDisk) throw refusal;
  }
  const provisionConsumers = async (natsName: string): Promise<void> => {
    await ensureConsumer(jsm, submissionsOf(natsName), INTAKE);
    await routeOutcomes(bus, natsName);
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

/** From then on every pull must give its rank, which a gateway of 0.1.0 does not. So this is left to the gateways. */
export function rankIntake(jsm: JetStreamManager, client: string): Promise<void> {
  const ranked = { priority_policy: "prioritized" as PriorityPolicy, priority_groups: [RANKED_GROUP] };
  return ensureConsumer(jsm, streams.submissions(client), { ...INTAKE, ...ranked });
}

/** Hands a client's queues to one key. Any other can then neither submit, nor receive or acknowledge an outcome. */
export async function handQueuesTo(bus: Streams, natsName: string): Promise<void> {
  await routeOutcomes(bus, natsName);
  await ensureStream(bus.manager, { name: submissionsOf(natsName), subjects: [subjects.submit(natsName)] });
}
