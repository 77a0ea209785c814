import { statementLine } from "../../../../audit/lines.js";
import type { DocumentVersion } from "../../../../contracts/audit/audit.js";
import { codedError, isBureauError } from "../../../../contracts/errors/errors.js";
import { CONTROL_CHAIN } from "../../../../contracts/events/commit.js";
import type { Services } from "../../../services.js";
import { entriesOf } from "../record/readable-commits.js";

/** The hash of every team that has been in force. */
export async function deployedTeams(services: Services): Promise<Set<string>> {
  const hashes = new Set<string>();
  for await (const { events } of entriesOf(services, CONTROL_CHAIN)) {
    for (const { type, data } of events) if (type === "team.deployed") hashes.add((data as { hash: string }).hash);
  }
  return hashes;
}

export function unlessGone<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (isBureauError(error) && error.code === "FILE_NOT_FOUND") return undefined;
    throw error;
  });
}

export async function definitionLine(services: Services, hash: string): Promise<string> {
  // The object store also holds unmasked originals, which a hash alone must not fetch.
  const manifest = (await deployedTeams(services)).has(hash) && (await unlessGone(services.definitions.get(hash)));
  if (!manifest) throw codedError("DEFINITION_NOT_FOUND", `There is no deployed team with the hash ${hash}.`);
  return statementLine(await services.checkpointer.issuer(), "export.definition", { hash, manifest });
}

async function documentVersion({ catalog, blobs }: Services, version: string): Promise<DocumentVersion> {
  await catalog.refresh();
  for (const { entry } of catalog.entries.values()) {
    const found = [entry, ...entry.history].find((each) => each.version === version);
    if (!found) continue;
    const { indexedOn, original, parsed } = found;
    const bytes = await unlessGone(blobs.get(parsed.$blob));
    const content: unknown = bytes && JSON.parse(new TextDecoder().decode(bytes));
    return {
      version,
      path: entry.path,
      indexedOn,
      originalHash: original.$blob,
      parsedHash: parsed.$blob,
      parsed: content,
    };
  }
  return { version };
}

/** A version that the catalog does not know gets a line too, which says no more than that. */
export async function documentLine(services: Services, version: string): Promise<string> {
  return statementLine(
    await services.checkpointer.issuer(),
    "export.document",
    await documentVersion(services, version),
  );
}
