import type { CatalogStore } from "../../../bus/blobs/catalog-store.js";
import { BureauError, parseOrRefuse } from "../../../contracts/errors/errors.js";
import { CatalogEntry } from "../../../contracts/knowledge/catalog.js";
import { traitsOf } from "../../../contracts/team/builtin.js";
import { sourceOfRole } from "../../../contracts/team/manifest.js";
import { isWithinAny } from "../../../contracts/values/paths.js";
import { denial } from "../../../engine/permissions/interceptor.js";
import type { ControlLog } from "../../control/control-log.js";
import type { LendsFile } from "../../runtime/client-files.js";
import type { FetchedFacts } from "../../runtime/questions.js";
import type { HeldTask } from "../../runtime/tasks/held-task.js";
import type { TaskHooks } from "../../runtime/tasks/task-requests.js";

async function commit(catalog: CatalogStore, { step }: HeldTask, given: unknown, revision: number): Promise<boolean> {
  const entry = parseOrRefuse(CatalogEntry, given, "REQUEST_INVALID", "The catalog entry");
  const scope = step.dispatch?.terms.scope.knowledge.write ?? [];
  let replaced = entry;
  if (entry.formerPath) {
    // It takes the place of an entry with another path, which the task must be free to write too.
    await catalog.refresh();
    const found = [...catalog.entries.values()].find((stored) => stored.revision === revision);
    if (!found) return false;
    replaced = found.entry;
  }
  if (!isWithinAny(entry.path, scope) || !isWithinAny(replaced.path, scope)) {
    throw BureauError.from(denial("roles.indexer.knowledge.write", `the task may not write ${entry.path}`, { scope }));
  }
  return catalog.commit(entry, revision);
}

/** Workers reach the catalog and the synonyms only through the gateway. */
export function catalogTaskHooks(catalog: CatalogStore, control: ControlLog): TaskHooks {
  return {
    // They pass on the files that the catalog names.
    namesAnyFile: (role) => traitsOf(role).index !== undefined,
    async answer(request, task, role) {
      const access = traitsOf(role).index;
      if (request.op === "catalog.commit" && access === "write")
        return commit(catalog, task, request.entry, request.expectedRevision);
      if (request.op === "catalog.changes" && access) {
        await catalog.refresh();
        return catalog.changedAfter(request.after);
      }
      if (request.op === "library.changes" && access) {
        await catalog.refresh();
        const { hash, manifest } = control.team;
        const groups = hash === request.team ? undefined : (manifest.synonyms ?? []);
        return { changes: catalog.changedAfter(request.after), team: hash, groups };
      }
      if (request.op === "catalog.changes" && sourceOfRole(task.definition, role)) {
        await catalog.refresh();
        const folders = task.step.dispatch?.terms.scope.knowledge.write ?? [];
        return catalog.changedAfter(request.after).filter(({ entry }) => isWithinAny(entry.path, folders));
      }
      throw BureauError.from(denial("catalog.roles", `role ${role} may not use ${request.op}`, { role }));
    },
  };
}

export async function catalogFacts(catalog: CatalogStore): Promise<FetchedFacts> {
  await catalog.refresh();
  return {
    knowledgeRevision: () => catalog.revision,
    requiredRoles(paths) {
      const named = paths.flatMap((path) => {
        const roles = catalog.entries.get(path)?.entry.requiredRoles ?? [];
        return roles.length > 0 ? [[path, roles] as const] : [];
      });
      return named.length > 0 ? Object.fromEntries(named) : null;
    },
  };
}

/** A client may name the original of a document that it may both write and read unmasked. */
export function lenderOfOriginals(catalog: CatalogStore, control: ControlLog): LendsFile {
  return async (client, name) => {
    const role = control.roleOfClient(client);
    if (!role?.may.includes("read-originals")) return false;
    await catalog.refresh();
    return [...catalog.entries.values()].some(
      ({ entry }) => entry.original.$blob === name && isWithinAny(entry.path, role.knowledge.write),
    );
  };
}
