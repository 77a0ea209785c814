import { z } from "zod";
import { type BureauError, codedError } from "../errors/errors.js";
import type { StoredEvent } from "../events/events.js";
import { RunId } from "../runtime/submission.js";
import { Duration } from "../values/primitives.js";
import { Flag, Instant, LabelFilter } from "../values/query.js";

/** The chain that holds checkpoints and key rotations. */
export const CHECKPOINT_CHAIN = "checkpoints";

export const AuditSettings = z.strictObject({
  checkpointEvery: Duration.prefault("1m"),
  /** Turns retention on: a finished run is archived this long after its last event. */
  keepRuns: Duration.optional(),
});

/** One decision, at its place in the stream. */
export interface AuditEntry {
  seq: number;
  chain: string;
  events: StoredEvent[];
}

const Place = z.number().int().nonnegative();
export const Hash = z.string().regex(/^[0-9a-f]{64}$/);

/** An Ed25519 public key: its 32 bytes in hexadecimal. */
export const PublicKey = z.string().regex(/^[0-9a-f]{64}$/, "a public key is 64 hexadecimal digits");

const Signed = z.object({ format: z.literal(1), key: PublicKey, signature: z.string() });

/** A decision as a checkpoint lists it: its place in the stream, and its chain's last event after it. */
export type Leaf = [seq: number, chain: string, n: number, hash: string];

/** `checkpoint.signed`. It covers the places after `after` up to `through`, and its payload lists their leaves. */
export const Checkpoint = Signed.extend({ after: Place, through: Place, root: Hash });
export type Checkpoint = z.infer<typeof Checkpoint>;

/** `key.rotated`, signed by the new key. Only a lost key gives no `endorsement`. */
export const Rotation = Signed.extend({ by: z.string(), previous: PublicKey, endorsement: z.string().optional() });
export type Rotation = z.infer<typeof Rotation>;

/** `run.removed`, which follows the run's last event and takes the place of them all. */
export const Stub = Signed.extend({
  reason: z.enum(["retention", "erasure"]),
  by: z.string(),
  client: z.string(),
  workflow: z.string(),
  status: z.string(),
  startedAt: z.number(),
  bodyHash: z.string(),
  /** The places in the stream that the run's decisions had. */
  seqs: z.array(Place),
  archive: z.string().optional(),
  /** Retention had the decisions overwritten, and not just purged. */
  overwritten: z.boolean().optional(),
});
export type Stub = z.infer<typeof Stub>;

/** Retention keeps these in the stub's payload, so that an archived run can still be found. Erasure does not. */
export interface StubPayload {
  key: string;
  labels: Record<string, string>;
  /** The answers that it shared with other runs. */
  traces?: string[];
}

export type Unsigned<Data> = Omit<Data, keyof z.infer<typeof Signed>>;

export const STUB_EVENT = "run.removed";

export function isStub({ type }: { type: string }): boolean {
  return type === STUB_EVENT;
}

export function runRemoved(runId: string, { reason, status, client, archive }: Stub): BureauError {
  const fate = reason === "erasure" ? "erased" : `archived in ${archive}`;
  const message = `Run ${runId} ended as ${status}, and was later ${fate}. It does not run again.`;
  return codedError("RUN_REMOVED", message, { details: { removedRunId: runId, client, status, reason } });
}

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

export interface Finding {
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

export interface Verdict {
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
  findings: Finding[];
  findingCount: number;
  notes: string[];
}
