import type { CatalogEntry } from "../../contracts/knowledge/catalog.js";
import type { PatrolProblem } from "../../contracts/knowledge/patrol.js";

/** A document's file in a registered folder. */
export type SourceState =
  | { file: string; state: "present"; sha256: string }
  | { file: string; state: "missing" }
  | { file: string; state: "unreadable"; cause: string };

/** Everything that the patrol saw of one path. */
export interface Observation {
  path: string;
  /** Absent when the path is pinned, and holds no document. */
  entry?: CatalogEntry;
  /** The SHA-256 that the lock gives it. */
  pin?: string;
  /** Absent outside the registered folders. */
  source?: SourceState;
  /** Whether the store holds the pinned file, or without a pin the entry's original. */
  isStored: boolean;
  isParsedStored: boolean;
  isIndexed: boolean;
  missingRoles: string[];
}

export type Remedy = "store-source" | "restore-source" | "read-again" | "index-again";

export interface Diagnosis {
  problem: PatrolProblem;
  message: string;
  /** `note` is for what harms nothing, and `none` for damage that cannot be repaired. */
  remedy: Remedy | "note" | "none";
}

function sourceProblem(source: SourceState): Omit<Diagnosis, "remedy"> {
  if (source.state === "present") return { problem: "source_changed", message: "Its source file has changed." };
  if (source.state === "missing") return { problem: "source_missing", message: "Its source file is missing." };
  return { problem: "source_unreadable", message: `Its source file cannot be read (${source.cause}).` };
}

/** What is wrong, in the order in which it can be put right. */
export function diagnose(seen: Observation): Diagnosis[] {
  const { entry, pin, source, isStored, missingRoles } = seen;
  const wanted = pin ?? entry?.original.$blob;
  const isSourceRight = source?.state === "present" && source.sha256 === wanted;
  const withFile = (remedy: Remedy): Diagnosis["remedy"] => (isStored || isSourceRight ? remedy : "none");
  const found: Diagnosis[] = [];

  if (entry && entry.original.$blob === wanted && !isStored) {
    const message = "Its stored original is missing or damaged.";
    found.push({ problem: "original_damaged", message, remedy: withFile("store-source") });
  }
  // An upload has no source file to miss, even under a registered folder.
  const expectsSource = pin !== undefined || entry?.source !== undefined || source?.state === "present";
  if (source && !isSourceRight && expectsSource) {
    found.push({ ...sourceProblem(source), remedy: pin ? withFile("restore-source") : "note" });
  }
  if (!entry)
    return [...found, { problem: "pin_not_ingested", message: "It is pinned, but not ingested.", remedy: "note" }];

  if (entry.original.$blob !== wanted) {
    const message = "The knowledge base holds another file than the pinned one.";
    found.push({ problem: "pin_mismatch", message, remedy: withFile("read-again") });
  } else if (!seen.isParsedStored) {
    const message = "Its stored text is missing or damaged.";
    found.push({ problem: "parsed_damaged", message, remedy: withFile("read-again") });
  } else if (!seen.isIndexed) {
    found.push({ problem: "index_damaged", message: "Its chunks are missing or altered.", remedy: "index-again" });
  }
  if (missingRoles.length > 0) {
    const message = `It must be handled by ${missingRoles.join(", ")}, which is missing or cannot read it.`;
    found.push({ problem: "role_missing", message, remedy: "none" });
  }
  return found;
}
