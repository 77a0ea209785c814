import { randomUUID } from "node:crypto";
import type { NatsConnection } from "@nats-io/transport-node";
import { GatewayClient } from "../bus/connection/gateway-client.js";
import { Requester } from "../bus/connection/requester.js";
import { subjects } from "../contracts/runtime/subjects.js";
import { PRESENCE_INTERVAL_MS, type Presence, type RoleBriefing } from "../contracts/runtime/work.js";

interface RoleClient {
  gateway: GatewayClient;
  requester: Requester;
  /** With `leaving`, it asks without counting as a worker. */
  announce(presence: Partial<Presence>): Promise<RoleBriefing>;
}

export function roleClientOn(nc: NatsConnection, role: string): RoleClient {
  const requester = new Requester(nc);
  const probe = { op: "presence", worker: "probe", leaving: true };
  const gateway = new GatewayClient(requester, subjects.work(role), probe);
  const worker = randomUUID();
  return {
    gateway,
    requester,
    announce: (presence) => gateway.ask({ op: "presence", worker, ...presence }, PRESENCE_INTERVAL_MS),
  };
}
