import type { PeerInfo, StreamInfo } from "@nats-io/jetstream";
import { millis, type NatsConnection, RequestError } from "@nats-io/transport-node";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import type { Settings } from "../../contracts/team/manifest.js";
import { GATEWAY_ACCOUNT, SERVER_REQUESTS } from "./accounts.js";
import { unavailable } from "./requester.js";

const TIMEOUT_MS = 2500;

/** Gives nothing when the broker's accounts do not let the gateway ask. */
async function ask<Answer>(nc: NatsConnection, subject: string, question: object): Promise<Answer | undefined> {
  try {
    const body = JSON.stringify({ ...question, exact_match: true });
    return (await nc.request(subject, body, { timeout: TIMEOUT_MS })).json<{ data?: Answer }>().data;
  } catch (error) {
    if (error instanceof RequestError && error.isNoResponders()) return undefined;
    throw unavailable(`The broker did not answer ${subject}.`);
  }
}

/** Whether a server flushes each write before it acknowledges it. By default, the one that `nc` is connected to. */
export async function flushesAlways(nc: NatsConnection, server = nc.info?.server_name): Promise<boolean | undefined> {
  type Varz = { jetstream?: { config?: { sync_always?: boolean } } };
  const varz = await ask<Varz>(nc, SERVER_REQUESTS.settings, { server_name: server });
  return varz && varz.jetstream?.config?.sync_always === true;
}

/** A cluster groups its writes by itself. Before 2.15, the cost of a batch has not been measured. */
export function flushesBatchesWhole(nc: NatsConnection, { config }: StreamInfo): boolean {
  const [major = 0, minor = 0] = (nc.info?.version ?? "").split(".").map(Number);
  return config.num_replicas === 1 && config.allow_atomic === true && (major > 2 || minor >= 15);
}

/** After one failed write a stream takes no more, until its server restarts. */
export async function writeErrorOf(nc: NatsConnection, server = nc.info?.server_name): Promise<string | undefined> {
  const health = await ask<{ error?: string }>(nc, SERVER_REQUESTS.health, {
    server_name: server,
    account: GATEWAY_ACCOUNT,
  });
  return health?.error?.includes("write error") ? health.error : undefined;
}

/** Where one disk holds the only copy, a power cut loses whatever was not flushed. The team must have chosen that. */
export function unsyncedError({ fsync, replicas }: Settings["broker"], flushes?: boolean): BureauError | undefined {
  if (flushes || fsync === "interval" || replicas > 1) return undefined;
  const finding =
    flushes === false
      ? "The broker does not flush each write to disk. Put `sync_interval: always` in its `jetstream` block, and restart it."
      : "The broker does not say whether it flushes each write to disk. Load the accounts that `bureau apply --accounts` prints, with the exports of its system account.";
  const otherwise = 'To accept that a power cut can lose runs and repeat effects, set broker: { fsync: "interval" }.';
  return codedError("BROKER_NOT_SYNCING", `${finding} ${otherwise}`);
}

export async function demandFlushing(nc: NatsConnection, settings: Settings["broker"]): Promise<void> {
  const error = unsyncedError(settings) && unsyncedError(settings, await flushesAlways(nc));
  if (error) throw error;
}

/** How many servers should hold a stream, those of them that are away, and the one that takes its writes. */
export interface Servers {
  expected: number;
  down: string[];
  leader?: string;
}

/** A leader hears from each follower every second. */
const SILENCE_MS = 5000;

/** A follower stands for election after 4 s at the least. This leaves time to notice, and for what was confirmed to lapse. */
const DEPOSED_MS = 2500;

function isSilent({ current, active }: PeerInfo, forMs: number): boolean {
  // One that its leader has never heard from has no age.
  return millis(active) > forMs || (!current && !active);
}

export function serversOf({ config, cluster }: StreamInfo): Servers {
  const down = (cluster?.replicas ?? [])
    .filter((peer) => peer.offline || isSilent(peer, SILENCE_MS))
    .map(({ name }) => name);
  return { expected: config.num_replicas, down, leader: cluster?.leader };
}

/** A leader that is cut off goes on answering reads for up to 20 s, while the others elect another and write on. */
export function mayBeDeposed({ config, cluster }: StreamInfo): boolean {
  const followers = (cluster?.replicas ?? []).filter((peer) => !isSilent(peer, DEPOSED_MS));
  return (followers.length + 1) * 2 <= config.num_replicas;
}
