import type { NatsConnection } from "@nats-io/transport-node";
import { gatherReplies } from "./listen.js";

/** For a server's `cluster` block. By default it would send its share of the work down a dead route for 90 s. */
export const ROUTE_PINGS = { ping_interval: "1s", ping_max: 3 };

/** Every account may ask this about itself, and each server in reach answers. */
const CONNECTIONS = "$SYS.REQ.ACCOUNT.PING.CONNZ";

export interface ServerConnections {
  server_id: string;
  now: string;
  /** Only one that has ended has `stop`. */
  connections?: { cid: number; name?: string; in_msgs: number; stop?: string }[];
}

/** What the servers that answer within `waitMs` say of this account's connections. */
export async function listConnections(
  nc: NatsConnection,
  filter: object,
  waitMs: number,
): Promise<ServerConnections[]> {
  const replies = await gatherReplies(nc, CONNECTIONS, JSON.stringify(filter), waitMs);
  return replies.flatMap((reply) =>
    reply.headers?.code ? [] : (reply.json<{ data?: ServerConnections }>().data ?? []),
  );
}
