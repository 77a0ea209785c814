import type { CatalogStore } from "../../../bus/blobs/catalog-store.js";
import type { Readiness } from "../../../contracts/api/deployment.js";
import { codedError } from "../../../contracts/errors/errors.js";
import type { BuiltinRole } from "../../../contracts/team/builtin.js";
import { hasKnowledge, type Manifest } from "../../../contracts/team/manifest.js";
import type { Site } from "../../../contracts/team/policy.js";
import { dayIn } from "../../../engine/clock.js";
import { standingOf } from "../../../knowledge/catalog/standing.js";
import { resolveValidity } from "../../../knowledge/catalog/validity.js";
import type { AddGauge } from "../../../telemetry/gauge.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Workforce } from "../../control/workforce.js";

const SEARCH_ROLE: BuiltinRole = "librarian";

/** As the workers that search say. Null without a knowledge base, or while it has no worker. */
export function searchStatus(workforce: Workforce): Readiness["search"] {
  const statuses = workforce.workersOf(SEARCH_ROLE).map(({ status }) => status);
  const status = statuses.find(({ search }) => search === "keywords") ?? statuses[0];
  return status ? { mode: status.search, reason: status.reason, store: status.store } : null;
}

/** When a worker that searches last found documents missing from the store. */
export function storeGapAt(workforce: Workforce): number {
  return Math.max(...workforce.workersOf(SEARCH_ROLE).map(({ status }) => Number(status.foundGapAt ?? 0)), 0);
}

export function hasEncoder(workforce: Workforce): boolean {
  return workforce.workersOf(SEARCH_ROLE).some(({ status }) => status.model && !status.reason);
}

export async function addKnowledgeGauges(
  catalog: CatalogStore,
  control: ControlLog,
  site: Site,
  add: AddGauge,
): Promise<void> {
  await catalog.refresh();
  const kept = catalog.live();
  const today = dayIn(site.fixedTime ?? Date.now(), control.team.manifest.settings.timeZone);
  const active = resolveValidity(kept).filter(({ entry }) => entry.state === "active");
  const chunksOf = (documents: typeof active): number => documents.reduce((sum, { entry }) => sum + entry.chunks, 0);
  const stale = active.filter((document) => standingOf(document, today) === "stale");
  add("kb_chunk_count", "Searchable chunks", [chunksOf(active)]);
  add("kb_stale_chunk_ratio", "The share of them in stale documents", [chunksOf(stale) / (chunksOf(active) || 1)]);
  add("kb_index_size_bytes", "Text, keywords and vectors in the index", [
    kept.reduce((sum, entry) => sum + (entry.indexBytes ?? 0), 0),
  ]);
}

export function demandKnowledge(team: Manifest): void {
  if (!hasKnowledge(team)) throw codedError("KNOWLEDGE_NOT_FOUND", "This team has no knowledge base.");
}
