import { codedError } from "../../contracts/errors/errors.js";
import { blobsIn } from "../../contracts/values/json.js";
import { isWithinAny } from "../../contracts/values/paths.js";
import { activeProfile } from "../../engine/control.js";
import { roleOf } from "../../engine/registry.js";
import type { Services } from "../services.js";

export function clientAsOwner(client: string): string {
  return `client-${client}`;
}

/** A client may name a file that it uploaded, or the original of a document that it may both write and read unmasked. */
async function mayUseFile({ blobs, catalog, control }: Services, client: string, name: string): Promise<boolean> {
  if (await blobs.isOwnedBy(name, clientAsOwner(client))) return true;
  const role = roleOf(control.team.manifest, activeProfile(control.state, client)?.role ?? "");
  if (!role?.may.includes("read-originals")) return false;
  await catalog.refresh();
  return [...catalog.entries.values()].some(
    ({ entry }) => entry.original.$blob === name && isWithinAny(entry.path, role.knowledge.write),
  );
}

export async function checkClientFiles(services: Services, client: string, value: unknown): Promise<void> {
  for (const name of blobsIn(value)) {
    if (await mayUseFile(services, client, name)) continue;
    throw codedError("FILE_NOT_FOUND", "The request names a file that this client has not uploaded.");
  }
}
