import { statementLine } from "../../../../audit/lines.js";
import type { DocumentVersion } from "../../../../contracts/audit/audit.js";
import { codedError, hasCode } from "../../../../contracts/errors/errors.js";
import type { AuditParts } from "../record/audit-parts.js";
import { deployedTeams } from "../record/readable-commits.js";

export function unlessGone<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (hasCode(error, "FILE_NOT_FOUND")) return undefined;
    throw error;
  });
}

/** The line of an export that holds a team, which its events only name. */
export async function definitionLine({ events, checkpointer, definitions }: AuditParts, hash: string): Promise<string> {
  // The object store also holds unmasked originals, which a hash alone must not fetch.
  const manifest = (await deployedTeams(events)).has(hash) && (await unlessGone(definitions.get(hash)));
  if (!manifest) throw codedError("DEFINITION_NOT_FOUND", `There is no deployed team with the hash ${hash}.`);
  return statementLine(await checkpointer.issuer(), "export.definition", { hash, manifest });
}

/** A version that the catalog does not know gets a line too, which says no more than that. */
export async function documentLine(parts: AuditParts, version: string): Promise<string> {
  return statementLine(await parts.checkpointer.issuer(), "export.document", await documentVersion(parts, version));
}

async function documentVersion({ catalog, events }: AuditParts, version: string): Promise<DocumentVersion> {
  await catalog.refresh();
  for (const [path, { entry }] of catalog.entries) {
    const found = [entry, ...entry.history].find((each) => each.version === version);
    if (!found) continue;
    const { indexedOn, original, parsed } = found;
    const bytes = await unlessGone(events.blobs.get(parsed.$blob));
    const content: unknown = bytes && JSON.parse(new TextDecoder().decode(bytes));
    return { version, path, indexedOn, originalHash: original.$blob, parsedHash: parsed.$blob, parsed: content };
  }
  return { version };
}
