import type { Incoming } from "../../../bus/connection/serve.js";
import { BureauError, codedError, parseOrRefuse } from "../../../contracts/errors/errors.js";
import { CatalogEntry } from "../../../contracts/knowledge/catalog.js";
import type { TaskRequest } from "../../../contracts/runtime/work.js";
import { LIMITS, MESSAGE_BYTES_MAX } from "../../../contracts/values/limits.js";
import { isWithinAny } from "../../../contracts/values/paths.js";
import { denial } from "../../../engine/permissions/interceptor.js";
import type { Services } from "../../services.js";
import { checkFiles, type Holding, holdingOf, taskAsOwner } from "./held-task.js";

export type StorageRequest = Extract<TaskRequest, { op: `blob.${string}` | `catalog.${string}` }>;

export function readsCatalog(role: string): boolean {
  return role === "indexer" || role === "librarian";
}

async function commit({ catalog }: Services, { step }: Holding, given: unknown, revision: number): Promise<boolean> {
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

/** Files and the catalog, which a worker reaches only through the gateway, and only while its task is open. */
export async function serveStorage(services: Services, request: StorageRequest, incoming: Incoming): Promise<unknown> {
  const { blobs, catalog } = services;
  const role = incoming.sender;
  const holding = await holdingOf(services, role, request);
  if (!holding.run.open.has(request.step) || holding.step.dispatch?.attempt !== request.attempt) {
    throw codedError("TASK_ENDED", "The task is over.");
  }
  if (request.op === "blob.read") {
    await checkFiles(services, holding, [request.blob]);
    const bytes = await blobs.get(request.blob);
    const piece = bytes.subarray(request.offset, request.offset + MESSAGE_BYTES_MAX);
    return { data: Buffer.from(piece).toString("base64"), bytes: bytes.length };
  }
  if (request.op === "blob.write") {
    return blobs.put(await incoming.joinParts(request.parts, LIMITS.fileBytes), taskAsOwner(holding));
  }
  if (request.op === "catalog.commit" && role === "indexer") {
    return commit(services, holding, request.entry, request.expectedRevision);
  }
  if (request.op === "catalog.changes" && readsCatalog(role)) {
    await catalog.refresh();
    return catalog.changedAfter(request.after);
  }
  throw BureauError.from(denial("catalog.roles", `role ${role} may not use ${request.op}`, { role }));
}
