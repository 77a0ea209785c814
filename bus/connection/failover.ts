import { setTimeout as sleep } from "node:timers/promises";
import type { NatsConnection } from "@nats-io/transport-node";
import { listConnections } from "./cluster.js";
import { gatherReplies, listenFor } from "./listen.js";

const ROUND_MS = 1000;
/** With no pong, with no other server in reach, and with no JetStream, which an election takes away for up to 9 s everywhere. */
const ROUNDS_MAX = { silent: 3, alone: 2, unserved: 10 };
const NO_ROUNDS = { alone: 0, unserved: 0 };

/** Has the connection leave a server that is silent or cut off from its cluster. It ends with the connection. */
export function failOver(nc: NatsConnection): void {
  for (const watch of [leaveSilentServer, stayWithMajority]) watch(nc).catch(() => {});
}

function sessionOf({ info }: NatsConnection): string | undefined {
  return info && `${info.server_id} ${info.client_id}`;
}

/** The client library's own pings go by timers alone, so quick ones would leave a good server when the process is busy. */
async function leaveSilentServer(nc: NatsConnection): Promise<void> {
  let silentRounds = 0;
  const reset = (): void => {
    silentRounds = 0;
  };
  while (!nc.isClosed()) {
    const session = sessionOf(nc);
    silentRounds++;
    nc.flush().then(reset, reset);
    await listenFor(ROUND_MS);
    if (!session || session !== sessionOf(nc)) reset();
    if (silentRounds < ROUNDS_MAX.silent) continue;
    reset();
    await nc.reconnect();
  }
}

/** Only the cluster's leader says yes. A key that may not ask learns nothing against its server. */
async function reachesJetStream(nc: NatsConnection): Promise<boolean> {
  const replies = await gatherReplies(nc, "$JS.API.INFO", "", ROUND_MS);
  return replies.some((reply) => reply.headers?.code || !reply.json<{ error?: object }>().error);
}

/** A server that is cut off from its cluster still answers pings, so the client library would stay with it for ever. */
async function stayWithMajority(nc: NatsConnection): Promise<void> {
  let rounds = NO_ROUNDS;
  let heardOthersAt: unknown;
  while (!nc.isClosed()) {
    const server = nc.info?.cluster && nc.info.server_id;
    if (!server) {
      rounds = NO_ROUNDS;
      await sleep(ROUND_MS, undefined, { ref: false });
      continue;
    }
    const [isServed, { length: reached }] = await Promise.all([
      reachesJetStream(nc),
      listConnections(nc, { limit: 1 }, ROUND_MS),
    ]);
    // When not even its own server was heard, the link is down, which pings will show.
    const counts = reached > 0 && server === nc.info?.server_id;
    if (counts && reached > 1) heardOthersAt = server;
    // One that was the leader still says yes for a while. One that has never passed on the others' answers proves nothing by that.
    const isAlone = reached === 1 && (!isServed || heardOthersAt === server);
    rounds = {
      alone: counts && isAlone ? rounds.alone + 1 : 0,
      unserved: counts && !isServed ? rounds.unserved + 1 : 0,
    };
    if (rounds.alone < ROUNDS_MAX.alone && rounds.unserved < ROUNDS_MAX.unserved) continue;
    rounds = NO_ROUNDS;
    heardOthersAt = undefined;
    await nc.reconnect();
  }
}
