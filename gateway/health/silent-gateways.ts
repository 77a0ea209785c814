import type { NatsConnection } from "@nats-io/transport-node";
import { SERVER_REQUESTS } from "../../bus/connection/accounts.js";
import { listConnections } from "../../bus/connection/cluster.js";
import { subjects } from "../../contracts/runtime/subjects.js";
import type { Logger } from "../../telemetry/log.js";

/** The names of a gateway's connections. Each is in a queue group. */
export const GATEWAY_CONNECTIONS = { main: "gateway", relay: "gateway relay" };

const NAMES: unknown[] = Object.values(GATEWAY_CONNECTIONS);
/** With the pause between jobs, a round takes a second. */
const LISTEN_MS = 700;
const BEAT_MS = 500;
const SILENT_ROUNDS_MAX = 3;
const GLANCE_MS = 200;
const LATEST_ENDED = { state: 1, sort: "stop" };

/** The broker does not count pings among a connection's messages. Nobody listens to these. */
export function stayAudible(nc: NatsConnection): void {
  const beat = setInterval(() => nc.isClosed() || nc.publish(subjects.heartbeat), BEAT_MS).unref();
  void nc.closed().then(() => clearInterval(beat));
}

/** Whether the broker has lost a gateway within `ms`, or hears nothing from one now. If it does not say, it may have. */
export async function mayHaveLostGateway(nc: NatsConnection, ms: number): Promise<boolean> {
  const before = await listConnections(nc, {}, LISTEN_MS);
  const [after, ended] = await Promise.all([
    listConnections(nc, {}, GLANCE_MS),
    listConnections(nc, LATEST_ENDED, GLANCE_MS),
  ]);
  if (before.length === 0 || ended.length < before.length) return true;
  const messagesNow = (server: string, cid: number): number =>
    after.find(({ server_id }) => server_id === server)?.connections?.find((each) => each.cid === cid)?.in_msgs ?? 0;
  return [...before, ...ended].some(({ server_id: server, now, connections = [] }) =>
    connections
      .filter(({ name }) => name === GATEWAY_CONNECTIONS.main)
      .some(({ cid, in_msgs, stop }) =>
        stop ? Date.parse(now) - Date.parse(stop) < ms : messagesNow(server, cid) <= in_msgs,
      ),
  );
}

/**
 * Has the broker drop the connections of a gateway that is cut off or frozen, which would swallow their share of every
 * request for minutes. Quick pings from the broker would do that too, but also to any client that is merely busy.
 */
export class SilentGateways {
  /** By server and connection. Rounds count and time does not, so a pause of ours or the broker's blames nobody. */
  private heard = new Map<string, { messages: number; silentRounds: number }>();

  constructor(
    private readonly nc: NatsConnection,
    private readonly log: Logger,
  ) {}

  async dropAny(): Promise<void> {
    const heard: SilentGateways["heard"] = new Map();
    for (const { server_id: server, connections = [] } of await listConnections(this.nc, {}, LISTEN_MS)) {
      for (const { cid, name, in_msgs: messages } of connections) {
        if (!NAMES.includes(name)) continue;
        const before = this.heard.get(`${server} ${cid}`);
        const silentRounds = before?.messages === messages ? before.silentRounds + 1 : 0;
        heard.set(`${server} ${cid}`, { messages, silentRounds });
        if (silentRounds >= SILENT_ROUNDS_MAX) this.drop(server, cid, silentRounds === SILENT_ROUNDS_MAX);
      }
    }
    this.heard = heard;
  }

  private drop(server: string, cid: number, isNews: boolean): void {
    if (isNews) this.log.warn({ server, cid }, "A gateway has gone silent, so the broker is asked to drop it");
    // The next round shows whether it has. A server acts only on a request that it can answer.
    this.nc.request(SERVER_REQUESTS.drop.replace("*", server), JSON.stringify({ cid })).catch(() => {});
  }
}
