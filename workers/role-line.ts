import { randomUUID } from "node:crypto";
import type { NatsConnection } from "@nats-io/transport-node";
import { GatewayClient } from "../bus/connection/gateway-client.js";
import { Requester } from "../bus/connection/requester.js";
import { subjects } from "../contracts/runtime/subjects.js";
import { PRESENCE_INTERVAL_MS, type Presence, type RoleBriefing } from "../contracts/runtime/work.js";

export interface RoleLine {
  line: GatewayClient;
  requester: Requester;
  /** With `leaving`, it asks without counting as a worker. */
  announce(presence: Partial<Presence>): Promise<RoleBriefing>;
}

export function roleLineOn(nc: NatsConnection, role: string): RoleLine {
  const requester = new Requester(nc);
  const line = new GatewayClient(requester, subjects.work(role));
  const worker = randomUUID();
  return {
    line,
    requester,
    announce: (presence) => line.ask({ op: "presence", worker, ...presence }, PRESENCE_INTERVAL_MS),
  };
}
