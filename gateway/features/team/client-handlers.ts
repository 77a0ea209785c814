import { z } from "zod";
import { createSecrets, credentialsOf, rotatedSecrets } from "../../../bus/connection/credentials.js";
import { handQueuesTo, provisionClients } from "../../../bus/provision/client-queues.js";
import { codedError } from "../../../contracts/errors/errors.js";
import type { ControlEvent } from "../../../contracts/events/control-events.js";
import { ClientProfile } from "../../../contracts/team/role.js";
import { Name } from "../../../contracts/values/primitives.js";
import { type ClientRecord, type ControlState, natsNameOf } from "../../../engine/control.js";
import { roleOf } from "../../../engine/registry.js";
import { operation } from "../../operations/call.js";
import type { Services } from "../../services.js";

const OfClient = z.strictObject({ name: Name });

function existing({ clients }: ControlState, name: string): ClientRecord {
  const client = clients.get(name);
  if (!client) throw codedError("CLIENT_NOT_FOUND", `There is no client called ${name}.`);
  return client;
}

/** Returns when the client's old credentials work nowhere. */
async function changeKey(
  { control, streams }: Services,
  name: string,
  decide: (client: ClientRecord) => ControlEvent[],
): Promise<void> {
  await control.changeEverywhere((state) => decide(existing(state, name)));
  await handQueuesTo(streams.manager, natsNameOf(existing(control.state, name)));
}

export const clientOperations = [
  operation({
    name: "clients.list",
    route: "GET /v1/clients",
    summary: "Lists clients, with their roles and public keys",
    needs: ["manage-clients", "audit"],
    input: z.strictObject({}),
    async run(_input, { services: { control } }) {
      await control.refresh();
      return { clients: [...control.state.clients.values()].map(({ tokenHash: _hash, ...client }) => client) };
    },
  }),
  operation({
    name: "clients.add",
    route: "POST /v1/clients",
    summary: "Adds a client. Its token and NATS seed are shown this once",
    needs: ["manage-clients"],
    input: ClientProfile.extend(OfClient.shape),
    async run({ name, ...profile }, { services: { control, streams }, caller }) {
      const { manifest } = control.team;
      if (!roleOf(manifest, profile.role))
        throw codedError("ROLE_NOT_FOUND", `There is no role called ${profile.role}.`);
      const secrets = createSecrets();
      await control.refresh();
      const { clients: known } = control.state;
      if (!known.has(name))
        await provisionClients(
          streams.manager,
          [...[...known.values()].map(natsNameOf), name],
          manifest.settings.broker,
        );
      await control.changeEverywhere(({ clients }) => {
        // A revoked client keeps its name, or a newcomer would see its runs.
        if (clients.has(name)) throw codedError("CLIENT_EXISTS", `${name} exists. Rotate it to get new credentials.`);
        const data = { by: caller.name, name, declared: false, ...credentialsOf(secrets) };
        return [{ type: "client.added", data, payload: profile }];
      });
      return { name, ...profile, ...secrets };
    },
  }),
  operation({
    name: "clients.rotate",
    route: "POST /v1/clients/:name/rotate",
    summary: "Replaces a client's token and NATS key, and brings a revoked client back",
    needs: ["manage-clients"],
    input: OfClient,
    async run({ name }, { services, caller }) {
      const secrets = rotatedSecrets(name);
      const data = { by: caller.name, name, ...credentialsOf(secrets) };
      await changeKey(services, name, () => [{ type: "client.rotated", data }]);
      return { name, ...secrets };
    },
  }),
  operation({
    name: "clients.revoke",
    route: "POST /v1/clients/:name/revoke",
    summary: "Ends a client's access, and refuses the next call of each of its runs",
    needs: ["manage-clients"],
    input: OfClient,
    async run({ name }, { services, caller }) {
      await changeKey(services, name, ({ revoked, withdrawn }) =>
        revoked && !withdrawn ? [] : [{ type: "client.revoked", data: { by: caller.name, name } }],
      );
      return { name, revoked: true };
    },
  }),
];
