import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import type { CatalogEntry } from "../contracts/knowledge/catalog.js";
import type { Warning } from "../contracts/knowledge/document.js";
import type { knowledgeIndex } from "../contracts/knowledge/index-skills.js";
import type { Precedent } from "./catalog/rulings.js";

export type IndexOutput = z.output<typeof knowledgeIndex.output>;

export function statusOf(earlier: CatalogEntry | undefined, entry: CatalogEntry): IndexOutput["status"] {
  if (entry.state === "awaiting_confirmation") return "awaiting_confirmation";
  if (!earlier || earlier.state === "deleted") return "added";
  const provenance = { source: null, synced: null, reading: null, textDigest: null, treeDigest: null, wordings: null };
  return isDeepStrictEqual({ ...earlier, ...provenance }, { ...entry, ...provenance }) ? "unchanged" : "updated";
}

export function warningsOf(earlier: CatalogEntry | undefined, entry: CatalogEntry, precedent?: Precedent): Warning[] {
  const warnings: Warning[] = [];
  if (entry.state === "deprecated" || entry.state === "quarantined") {
    const cause = precedent?.state === entry.state && precedent.path !== entry.path ? ` (as ${precedent.path})` : "";
    warnings.push({
      code: "NOT_SEARCHABLE",
      message: `It is ${entry.state}${cause}, and stays out of search until it is restored`,
    });
  }
  if (earlier?.state === "active" && !entry.admitted) {
    warnings.push({
      code: "NOT_SEARCHABLE",
      message: "It replaces a searchable version, and needs confirmation first",
    });
  }
  const linksIn = (each?: CatalogEntry): number => each?.corrections.links?.length ?? 0;
  const dropped = Object.keys(earlier?.corrections ?? {}).filter((field) =>
    field === "links" ? linksIn(entry) < linksIn(earlier) : !(field in entry.corrections),
  );
  if (dropped.length > 0 && earlier?.state !== "deleted") {
    warnings.push({
      code: "CORRECTION_DROPPED",
      message: `A person corrected ${dropped.join(" and ")} in an earlier version. Correct this one too if that still holds`,
    });
  }
  return warnings;
}
