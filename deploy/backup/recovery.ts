import { Signer } from "../../audit/signer.js";
import { credentialsOf, rotatedSecrets } from "../../bus/connection/credentials.js";
import type { ClientSecrets } from "../../contracts/api/clients.js";
import { controlEventsOf } from "../../contracts/events/codec.js";
import { CONTROL_CHAIN } from "../../contracts/events/commit.js";
import type { ControlEvent } from "../../contracts/events/control-events.js";
import type { ClientRecord } from "../../engine/control.js";
import { servedVersions } from "../../engine/registry.js";
import type { ControlLog } from "../../gateway/control/control-log.js";
import { Checkpointer } from "../../gateway/features/audit/record/checkpointer.js";
import { heldKeys } from "../../gateway/features/audit/record/held-keys.js";
import { chainOf } from "../../gateway/features/audit/record/readable-commits.js";
import { recordRecovery } from "../../gateway/health/recovery.js";
import type { Deployer } from "../apply.js";
import type { Keyring } from "../keyring.js";

const BY = "bureau restore";

/** Gives each client in force the secrets that `secretsFor` has for it, if any. Returns their names. */
async function rotateClients(
  control: ControlLog,
  secretsFor: (client: ClientRecord) => ClientSecrets | undefined,
): Promise<string[]> {
  await control.refresh();
  const rotations = [...control.state.clients.values()].flatMap((client) => {
    const secrets = !client.revoked && secretsFor(client);
    return secrets ? { by: BY, name: client.name, ...credentialsOf(secrets) } : [];
  });
  await control.change(() => rotations.map((data): ControlEvent => ({ type: "client.rotated", data })));
  return rotations.map(({ name }) => name);
}

/** A rotation's secrets that the record has never known are from after the backup, and so replace those in it. */
export async function repeatRotations({ log, control }: Deployer, keyring: Keyring): Promise<string[]> {
  const events = (await chainOf(log, CONTROL_CHAIN)).flatMap(controlEventsOf);
  const known = new Set(events.flatMap(({ data }) => ("tokenHash" in data ? data.tokenHash : [])));
  return rotateClients(control, ({ name }) => {
    const secrets = keyring.knownClient(name);
    return secrets?.natsName && !known.has(credentialsOf(secrets).tokenHash) ? secrets : undefined;
  });
}

/** Puts new keys in force on a record whose own are lost. A client that was added by hand holds its own, and keeps them. */
export async function replaceLostKeys({ log, control }: Deployer, keyring: Keyring): Promise<void> {
  const { key } = new Signer(keyring.addSigningKey());
  await new Checkpointer(log, "", heldKeys(keyring.gateway(), keyring.signingKeysFile)).rotate(key, BY, true);
  await rotateClients(control, ({ name, declared }) => {
    if (!declared) return undefined;
    keyring.saveClient(name, rotatedSecrets(name));
    return keyring.knownClient(name);
  });
}

/**
 * Puts all that the backup had accepted in doubt, and pauses the roles that serve `once` skills, which it returns.
 * It must end before any gateway or worker starts.
 */
export async function recover({ log, control }: Deployer): Promise<string[]> {
  await recordRecovery(log.streams, control, { by: BY, cause: "restore", vanished: [] });
  const served = servedVersions(control.team.manifest, "*").filter(({ skill }) => skill.effect === "once");
  const roles = [...new Set(served.map(({ role }) => role))];
  const payload = { reason: "Restored from a backup. Check what happened after it, then resume." };
  await control.change(() =>
    roles.map((role): ControlEvent => ({ type: "role.paused", data: { by: BY, role }, payload })),
  );
  return roles;
}
