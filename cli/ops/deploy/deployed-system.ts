import type { Command } from "commander";
import type { BureauClient } from "../../../client/client.js";
import { codedError } from "../../../contracts/errors/errors.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import type { KnownClient } from "../../../deploy/apply.js";
import type { Keyring } from "../../../deploy/keyring.js";
import { connect, isRemote } from "../../base/connection.js";
import { globalsOf } from "../../base/output.js";

/** The system that is being upgraded, if `BUREAU_URL` or `--data` names one. */
export function deployedSystem(command: Command): BureauClient | undefined {
  const options = globalsOf(command);
  return isRemote(options) || options.data ? connect(command) : undefined;
}

/** The clients that the record knows, and those that this team is about to add. */
export async function clientsInForce(
  command: Command,
  manifest: Manifest,
  keyring: Keyring,
): Promise<KnownClient[] | undefined> {
  const listed = await deployedSystem(command)?.call("clients.list", {});
  if (!listed) return undefined;
  const { credentialsOf } = await import("../../../bus/connection/credentials.js");
  const known = new Map<string, KnownClient>(listed.clients.map((client) => [client.name, client]));
  for (const [name, { role }] of Object.entries(manifest.clients)) {
    const client: Omit<KnownClient, "role"> = known.get(name) ?? {
      name,
      revoked: false,
      ...credentialsOf(keyring.client(name)),
    };
    known.set(name, { ...client, role, revoked: client.revoked && !client.withdrawn });
  }
  return [...known.values()];
}

export async function refuseDroppedVersions(client: BureauClient, manifest: Manifest): Promise<void> {
  const { resolveSkill } = await import("../../../engine/registry.js");
  const { needs } = await client.call("deployment.needs", {});
  const dropped = needs.filter(({ role, skill }) => !resolveSkill(manifest, skill, role));
  if (dropped.length === 0) return;
  const list = dropped.map(({ role, skill, runs }) => `${skill} on role ${role} (${runs} open)`).join(", ");
  const advice = "Keep those versions until the runs end, or cancel the runs, or add --force.";
  throw codedError("VERSION_IN_USE", `This team drops what open runs may need: ${list}. ${advice}`, {
    details: { dropped },
  });
}
