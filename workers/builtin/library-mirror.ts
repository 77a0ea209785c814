import type { CatalogRevision } from "../../bus/blobs/catalog-store.js";
import type { SynonymGroups } from "../../contracts/knowledge/synonyms.js";
import type { ReaderContext } from "../../knowledge/ranking/stages.js";
import type { TaskClient } from "../tasks/task-client.js";
import { catalogMirror } from "./catalog-mirror.js";

interface LibraryChanges {
  changes: CatalogRevision[];
  team: string;
  /** Left out for a worker that has those of this team already. */
  groups?: SynonymGroups;
}

/** Each look at the catalog brings the synonyms in force too, so that no answer is cached under a team that it did not follow. */
export function libraryMirror(): (
  gateway: TaskClient,
  signal: AbortSignal,
) => Pick<ReaderContext, "catalog" | "synonyms"> {
  const catalogFor = catalogMirror();
  let held: { team: string; groups: SynonymGroups } = { team: "", groups: [] };
  return (gateway, signal) => {
    // Replies to two tasks may cross, so each keeps its own.
    let own = held;
    const changesAfter = async (after: number): Promise<CatalogRevision[]> => {
      const reply = await gateway.ask<LibraryChanges>({ op: "library.changes", after, team: own.team }, signal);
      own = { team: reply.team, groups: reply.groups ?? own.groups };
      held = own;
      return reply.changes;
    };
    return { ...catalogFor(gateway, signal, changesAfter), synonyms: () => own.groups };
  };
}
