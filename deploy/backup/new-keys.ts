import type { NatsConnection } from "@nats-io/transport-node";
import { Blobs } from "../../bus/blobs.js";
import { credentialsOf, rotatedSecrets } from "../../bus/credentials.js";
import { EventLog } from "../../bus/event-log.js";
import { Streams } from "../../bus/streams.js";
import type { ControlEvent } from "../../contracts/events.js";
import { Signer } from "../../engine/audit/signing.js";
import { heldKeys } from "../../gateway/audit/held-keys.js";
import { Notary } from "../../gateway/audit/notary.js";
import { Deployer } from "../apply.js";
import type { Keyring } from "../keyring.js";

const BY = "bureau restore";

/** Puts new keys in force on a record whose own are lost. A client that was added by hand holds its own, and keeps them. */
export async function replaceLostKeys(nc: NatsConnection, keyring: Keyring): Promise<void> {
  const streams = await Streams.open(nc);
  const events = new EventLog(streams, await Blobs.open(nc));
  const { key } = new Signer(keyring.addSigningKey());
  await new Notary({ streams, events }, "", heldKeys(keyring.gateway(), keyring.signingKeysFile)).rotate(key, BY, true);

  const { control } = await Deployer.open(nc);
  await control.refresh();
  const declared = [...control.state.clients.values()].filter((client) => client.declared && !client.revoked);
  const rotations = declared.map(({ name }): ControlEvent => {
    const secrets = rotatedSecrets(name);
    keyring.saveClient(name, secrets);
    return { type: "client.rotated", data: { by: BY, name, ...credentialsOf(secrets) } };
  });
  await control.change(() => rotations);
}
