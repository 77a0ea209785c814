import { z } from "zod";
import { Place } from "../events/signed-events.js";
import { RunId } from "../runtime/submission.js";
import { Hash } from "../values/primitives.js";
import { Flag, Instant, LabelFilter } from "../values/query.js";

/** Every filter that is given must hold. A run is exported whole or not at all. */
export const AuditFilter = z.strictObject({
  since: Instant.optional(),
  until: Instant.optional(),
  client: z.string().min(1).optional(),
  role: z.string().min(1).optional(),
  skill: z.string().min(1).optional(),
  onBehalfOf: z.string().min(1).optional(),
  run: z
    .union([RunId, z.array(RunId).max(100)])
    .default([])
    .transform((given) => [given].flat()),
  label: LabelFilter,
});
export type AuditFilter = z.infer<typeof AuditFilter>;

export const ExportRequest = AuditFilter.extend({
  redacted: Flag.default(false),
  linked: Flag.default(false).describe("With a filter: include every checkpoint, and not only those of its events"),
});

/** The first line of an export. `filter` is absent when it holds the whole stream. */
export const Opening = z.object({
  format: z.literal(1),
  asOf: Place,
  redacted: z.boolean(),
  filter: z.record(z.string(), z.unknown()).optional(),
});
export type Opening = z.infer<typeof Opening>;

/** Closes one part of an export. It signs the events since the seal before, and names what they refer to. */
export const Seal = z.object({
  opening: Hash,
  after: Place,
  through: Place,
  digest: Hash,
  definitions: z.array(Hash),
  documents: z.array(z.string()),
  last: z.boolean(),
});
export type Seal = z.infer<typeof Seal>;

/** One version of a document. `parsed` is its masked form, and the unmasked original goes by its hash alone. */
export interface DocumentVersion {
  version: string;
  path?: string;
  indexedOn?: string;
  originalHash?: string;
  parsedHash?: string;
  parsed?: unknown;
}

export interface AuditFinding {
  kind: "edited" | "removed" | "inserted" | "reordered" | "cut" | "unsigned" | "untrusted" | "malformed";
  message: string;
  /** The line of the export, from 1. */
  line?: number;
  /** The place in the stream. */
  seq?: number;
  /** A run's id, or the name of another chain. */
  chain?: string;
  /** The event's position in its chain. */
  n?: number;
}

export interface AuditVerdict {
  ok: boolean;
  events: number;
  runs: number;
  /** Runs that a signed stub stands for. */
  removedRuns: number;
  checkpoints: number;
  redacted: boolean;
  filter?: Record<string, unknown>;
  /** The key that signed the export. */
  key?: string;
  /** The last checkpoint. */
  checkpoint?: { n: number; hash: string; through: number; at: string };
  /** The first of them, when there are very many. */
  findings: AuditFinding[];
  findingCount: number;
  notes: string[];
}
