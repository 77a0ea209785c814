import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import {
  type ConsumerConfig,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamManager,
  type StreamConfig,
  type StreamInfo,
} from "@nats-io/jetstream";
import { ClosedConnectionError } from "@nats-io/transport-node";
import { codedError, messageOf } from "../../contracts/errors/errors.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import { unlessMissing } from "../connection/missing.js";

export type StreamSettings = Partial<StreamConfig> & { name: string };
export type ConsumerSettings = Partial<ConsumerConfig> & { durable_name: string };

const PATIENCE_MS = 60_000;
const NO_LEADER = 10008;
const NO_PEERS = 10005;
const STREAM_EXISTS = 10058;
const CONSUMER_EXISTS = 10148;
const CONSUMER_NAME_IN_USE = 10013;
/** Seen while a cluster forms, or when another gateway got there first. */
const PASSING = new Set<number>([
  NO_LEADER,
  NO_PEERS,
  STREAM_EXISTS,
  CONSUMER_EXISTS,
  CONSUMER_NAME_IN_USE,
  JetStreamApiCodes.StreamNotFound,
  JetStreamApiCodes.ConsumerNotFound,
]);

/** `atBirth` is set only on a stream that is new. */
export function ensureStream(
  jsm: JetStreamManager,
  settings: StreamSettings,
  atBirth: Partial<StreamConfig> = {},
): Promise<void> {
  return persist(`stream ${settings.name}`, async () => {
    const info = await unlessMissing(jsm.streams.info(settings.name));
    if (!info) return void (await jsm.streams.add({ ...settings, ...atBirth }));
    const wanted = keepingBacklog(settings, info);
    if (differs(wanted, info.config)) await jsm.streams.update(settings.name, wanted);
  });
}

export function ensureConsumer(jsm: JetStreamManager, stream: string, settings: ConsumerSettings): Promise<void> {
  return persist(`consumer ${settings.durable_name} of ${stream}`, async () => {
    const info = await unlessMissing(jsm.consumers.info(stream, settings.durable_name));
    if (!info) return void (await jsm.consumers.add(stream, settings));
    if (differs(settings, info.config)) await jsm.consumers.update(stream, settings.durable_name, settings);
  });
}

/** Repeats a step that is safe to repeat, until the broker takes it or clearly refuses it. */
export async function persist<T>(what: string, step: () => Promise<T>): Promise<T> {
  const deadline = steadyNow() + PATIENCE_MS;
  for (;;) {
    try {
      return await step();
    } catch (cause) {
      const retryable = mayPass(cause);
      if (!retryable || steadyNow() > deadline) {
        throw codedError("PROVISION_FAILED", `Cannot set up ${what}: ${messageOf(cause)}`, { retryable, cause });
      }
      await sleep(100 + Math.random() * 200);
    }
  }
}

function mayPass(error: unknown): boolean {
  if (!(error instanceof JetStreamApiError)) return !(error instanceof ClosedConnectionError);
  // A cluster has the same code for peers that are not there yet, and for peers that have no room.
  return PASSING.has(error.code) && !/insufficient/.test(error.message);
}

/**
 * The broker meets a lowered cap by deleting the oldest messages, which are accepted work.
 * So a cap comes down only once the backlog is well under it, with room for what arrives meanwhile.
 */
function keepingBacklog(settings: StreamSettings, { config, state }: StreamInfo): StreamSettings {
  const wanted = { ...settings };
  for (const cap of ["max_msgs", "max_msgs_per_subject", "max_bytes"] as const) {
    const limit = settings[cap];
    const isLower = limit !== undefined && (limit < config[cap] || config[cap] < 0);
    if (isLower && (cap === "max_bytes" ? state.bytes : state.messages) > limit / 2) wanted[cap] = config[cap];
  }
  return wanted;
}

function differs<T extends object>(wanted: Partial<T>, actual: T): boolean {
  return Object.entries(wanted).some(([field, value]) => !isDeepStrictEqual(value, actual[field as keyof T]));
}
