import type { NatsConnection } from "@nats-io/transport-node";
import { Blobs } from "../bus/blobs/blobs.js";
import type { BrokerIdentities } from "../bus/connection/accounts.js";
import { credentialsOf } from "../bus/connection/credentials.js";
import { publicKeyOf } from "../bus/connection/keys.js";
import { Streams } from "../bus/connection/streams.js";
import { EventLog } from "../bus/log/event-log.js";
import { provisionClients } from "../bus/provision/client-queues.js";
import { provision, provisionSettingsOf } from "../bus/provision/provision.js";
import type { ControlEvent } from "../contracts/events/control-events.js";
import { type Deployment, type Manifest, servingRoles } from "../contracts/team/manifest.js";
import { profileOf } from "../contracts/team/role.js";
import { canonical } from "../contracts/values/canonical.js";
import { own } from "../contracts/values/json.js";
import { applyControl, type ClientRecord, type ControlState, emptyControl, natsNameOf } from "../engine/control.js";
import { roleOf } from "../engine/registry.js";
import { deploySchedules } from "../engine/schedules/schedule.js";
import { ControlLog } from "../gateway/control/control-log.js";
import { Definitions } from "../gateway/control/definitions.js";
import { brokerTime } from "../gateway/health/recovery.js";
import type { Keyring } from "./keyring.js";

export type KnownClient = Pick<ClientRecord, "name" | "role" | "natsKey" | "natsName" | "revoked" | "withdrawn">;

/** Who gets an account on the broker. Without `clients`, those that the team declares. */
export function identitiesOf(manifest: Manifest, keyring: Keyring, clients?: Iterable<KnownClient>): BrokerIdentities {
  const declared = (): Array<Omit<KnownClient, "revoked">> =>
    Object.entries(manifest.clients).map(([name, { role }]) => ({
      name,
      role,
      ...credentialsOf(keyring.client(name)),
    }));
  const active = clients ? [...clients].filter(({ revoked }) => !revoked) : declared();
  const isAuditor = (role: string): boolean => roleOf(manifest, role)?.may.includes("audit") ?? false;
  return {
    gateway: publicKeyOf(keyring.gateway()),
    roles: Object.fromEntries(servingRoles(manifest).map((role) => [role, publicKeyOf(keyring.role(role))])),
    clients: Object.fromEntries(
      active.map(({ name, role, natsKey, natsName }) => [
        name,
        { publicKey: natsKey, natsName, auditor: isAuditor(role) },
      ]),
    ),
  };
}

function clientChanges({ clients }: ControlState, manifest: Manifest, keyring: Keyring, by: string): ControlEvent[] {
  const changes = Object.entries(manifest.clients).flatMap(([name, client]): ControlEvent[] => {
    const payload = profileOf(client);
    const known = clients.get(name);
    if (!known)
      return [
        { type: "client.added", data: { by, name, declared: true, ...credentialsOf(keyring.client(name)) }, payload },
      ];
    const { role, attributes, tokenHash, natsKey, natsName, revoked, withdrawn, declared } = known;
    // A deploy never brings back a client that a person revoked.
    if (revoked ? !withdrawn : declared && canonical({ role, attributes }) === canonical(payload)) return [];
    return [{ type: "client.changed", data: { by, name, declared: true, tokenHash, natsKey, natsName }, payload }];
  });
  for (const { name, declared, revoked } of clients.values()) {
    if (declared && !revoked && !own(manifest.clients, name))
      changes.push({ type: "client.revoked", data: { by, name, withdrawn: true } });
  }
  return changes;
}

/** Puts teams in force on one broker, with the gateway's key. */
export class Deployer {
  private constructor(
    private readonly nc: NatsConnection,
    private readonly blobs: Blobs,
    readonly log: EventLog,
    readonly control: ControlLog,
  ) {}

  static async open(nc: NatsConnection): Promise<Deployer> {
    const blobs = await Blobs.open(nc);
    const events = new EventLog(await Streams.open(nc), blobs);
    return new Deployer(nc, blobs, events, new ControlLog(events, new Definitions(blobs)));
  }

  /** Safe to repeat. `announce` records a deploy even of the same manifest, so that gateways load its functions again. */
  async apply({ hash, manifest }: Deployment, keyring: Keyring, by: string, announce = false): Promise<void> {
    await provision(this.nc, provisionSettingsOf(manifest));
    await this.control.refresh();
    // The queues come first, so that a broker that refuses them leaves the old team in force.
    const after = { ...emptyControl(), clients: new Map(this.control.state.clients) };
    for (const change of clientChanges(after, manifest, keyring, by)) applyControl(after, change, 0);
    const natsNames = [...after.clients.values()].map(natsNameOf);
    await provisionClients(this.log.streams, natsNames, manifest.settings.broker);
    await this.blobs.put(Buffer.from(canonical(manifest)));
    // This machine's clock may be off, and nothing checks it.
    const now = await brokerTime(this.log.streams);
    const deployed = ({ schedules }: ControlState): ControlEvent => ({
      type: "team.deployed",
      data: { by, hash, schedules: deploySchedules(manifest, schedules, now) },
    });
    await this.control.change((state) => [
      ...(announce || state.team !== hash ? [deployed(state)] : []),
      ...clientChanges(state, manifest, keyring, by),
    ]);
  }
}
