import { setTimeout as sleep } from "node:timers/promises";
import { createInbox, type NatsConnection, RequestError } from "@nats-io/transport-node";

/** For a server's `cluster` block. By default it would send its share of the work down a dead route for 90 s. */
export const ROUTE_PINGS = { ping_interval: "1s", ping_max: 3 };

/** Every account may ask this about itself, and each server in reach answers. */
const CONNECTIONS = "$SYS.REQ.ACCOUNT.PING.CONNZ";
const ROUND_MS = 1000;
/** With no other server in reach, and with no JetStream, which an election takes away for up to 9 s wherever one goes. */
const ROUNDS_MAX = { alone: 2, unserved: 10 };

export interface ServerConnections {
  server_id: string;
  connections?: { cid: number; name?: string; in_msgs: number }[];
}

/** What the servers that answer within `waitMs` say of this account's connections. */
export async function listConnections(
  nc: NatsConnection,
  filter: object,
  waitMs: number,
): Promise<ServerConnections[]> {
  const servers: ServerConnections[] = [];
  const replies = nc.subscribe(createInbox(), {
    callback(error, reply) {
      const data = error || reply.headers?.code ? undefined : reply.json<{ data?: ServerConnections }>().data;
      if (data) servers.push(data);
    },
  });
  nc.publish(CONNECTIONS, JSON.stringify(filter), { reply: replies.getSubject() });
  await sleep(waitMs, undefined, { ref: false });
  replies.unsubscribe();
  return servers;
}

/** Only the cluster's leader says yes. A key that may not ask learns nothing against its server. */
function reachesJetStream(nc: NatsConnection): Promise<boolean> {
  return nc.request("$JS.API.INFO", "", { timeout: ROUND_MS }).then(
    (reply) => !reply.json<{ error?: object }>().error,
    (error: unknown) => error instanceof RequestError && error.isNoResponders(),
  );
}

/** A server that is cut off from its cluster still answers pings, so the client library would stay with it for ever. */
export async function stayWithMajority(nc: NatsConnection): Promise<void> {
  let rounds = { alone: 0, unserved: 0 };
  let heardOthersAt: unknown;
  while (!nc.isClosed()) {
    const server = nc.info?.cluster && nc.info.server_id;
    const [isServed, { length: reached }] = await Promise.all([
      !server || reachesJetStream(nc),
      server ? listConnections(nc, { limit: 1 }, ROUND_MS) : sleep(ROUND_MS, [], { ref: false }),
    ]);
    // When not even its own server was heard, the event loop was blocked or the link is down, which pings will show.
    const counts = reached > 0 && server === nc.info?.server_id;
    if (counts && reached > 1) heardOthersAt = server;
    // One that was the leader still says yes for a while. One that has never passed on the others' answers proves nothing by that.
    const isAlone = reached === 1 && (!isServed || heardOthersAt === server);
    rounds = {
      alone: counts && isAlone ? rounds.alone + 1 : 0,
      unserved: counts && !isServed ? rounds.unserved + 1 : 0,
    };
    if (rounds.alone < ROUNDS_MAX.alone && rounds.unserved < ROUNDS_MAX.unserved) continue;
    rounds = { alone: 0, unserved: 0 };
    heardOthersAt = undefined;
    await nc.reconnect();
  }
}
