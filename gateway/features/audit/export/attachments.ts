import { statementLine } from "../../../../audit/lines.js";
import type { CatalogStore } from "../../../../bus/blobs/catalog-store.js";
import type { EventLog } from "../../../../bus/log/event-log.js";
import type { DocumentVersion } from "../../../../contracts/audit/audit.js";
import { codedError, hasCode } from "../../../../contracts/errors/errors.js";
import type { Definitions } from "../../../control/definitions.js";
import type { Checkpointer } from "../record/checkpointer.js";
import { deployedTeams } from "../record/readable-commits.js";

export function unlessGone<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (hasCode(error, "FILE_NOT_FOUND")) return undefined;
    throw error;
  });
}

/** The lines of an export that hold what its events only name. */
export class Attachments {
  constructor(
    private readonly events: EventLog,
    private readonly checkpointer: Checkpointer,
    private readonly definitions: Definitions,
    private readonly catalog: CatalogStore,
  ) {}

  async definitionLine(hash: string): Promise<string> {
    // The object store also holds unmasked originals, which a hash alone must not fetch.
    const manifest = (await deployedTeams(this.events)).has(hash) && (await unlessGone(this.definitions.get(hash)));
    if (!manifest) throw codedError("DEFINITION_NOT_FOUND", `There is no deployed team with the hash ${hash}.`);
    return statementLine(await this.checkpointer.issuer(), "export.definition", { hash, manifest });
  }

  /** A version that the catalog does not know gets a line too, which says no more than that. */
  async documentLine(version: string): Promise<string> {
    return statementLine(await this.checkpointer.issuer(), "export.document", await this.documentVersion(version));
  }

  private async documentVersion(version: string): Promise<DocumentVersion> {
    const { catalog, events } = this;
    await catalog.refresh();
    for (const { entry } of catalog.entries.values()) {
      const found = [entry, ...entry.history].find((each) => each.version === version);
      if (!found) continue;
      const { indexedOn, original, parsed } = found;
      const bytes = await unlessGone(events.blobs.get(parsed.$blob));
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
}
