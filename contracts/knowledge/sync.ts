import { z } from "zod";
import type { SkillContract } from "../skills/contract.js";
import type { Trust } from "./catalog.js";

/** Starts the syncs that nobody asked for. It is no valid client name, so it has no token. */
export const SYNC_CLIENT = "bureau:sync";
export const SYNC_ROLE = "knowledge-sync";

/** What a source is called in each part of a team. */
export const sourceNames = {
  role: (source: string): string => `source-${source}`,
  skill: (source: string): string => `source.${source}.sync`,
  workflow: (source: string): string => `sync-${source}`,
  /** The workflow that asks a person about a short listing. */
  deletions: (source: string): string => `sync-${source}-deletions`,
};

/** A source as gateways know it. */
export interface SourceSpec {
  description: string;
  /** `to` comes first. */
  folders: string[];
  trust: Trust;
  everyMs?: number;
  /** A hash of its settings. */
  settings: string;
}

export const NOTES_MAX = 500;

const Note = z.object({ path: z.string(), address: z.string().optional(), reason: z.string() });
export type SyncNote = z.infer<typeof Note>;

const count = z.number().int();

export const SyncReport = z.object({
  source: z.string(),
  ok: z.boolean().describe("The knowledge base matches the source."),
  startedAt: z.string(),
  durationMs: z.number(),
  counts: z.object({ added: count, updated: count, unchanged: count, deleted: count, leftOut: count, failed: count }),
  leftOut: z.array(Note).describe(`What is no document. At most ${NOTES_MAX}, restricted ones first.`),
  failed: z.array(Note).describe("What could not be brought up to date. Any earlier version stays."),
  held: z
    .object({ count, of: count, digest: z.string(), sample: z.array(z.string()) })
    .optional()
    .describe("Documents that a short listing lacks. They stay until a person agrees."),
  error: z.object({ code: z.string(), message: z.string() }).optional().describe("Why the listing is not whole."),
});
export type SyncReport = z.infer<typeof SyncReport>;

export const SyncInput = z.strictObject({
  /** Reads every item, whatever its version. */
  full: z.boolean().optional(),
  /** Any sync that began at this time or later will do. By default, now. */
  since: z.number().optional(),
});

export const SyncOutput = z.object({
  report: SyncReport,
  /** With this input a further run goes on. The report is then of the work so far. */
  next: SyncInput.optional(),
});
export type SyncOutput = z.infer<typeof SyncOutput>;

const SkillInput = SyncInput.extend({
  /** The digest of the held deletions that a person has agreed to. */
  agreed: z.string().optional(),
});
export type SyncRequest = z.infer<typeof SkillInput>;

export function sourceSync(source: string, folders: string[]): SkillContract<typeof SkillInput, typeof SyncOutput> {
  return {
    name: sourceNames.skill(source),
    version: "1.0.0",
    description: `Brings the documents of source ${source} up to date`,
    effect: "idempotent",
    timeout: "1h",
    knowledge: { write: folders },
    input: SkillInput,
    output: SyncOutput,
  };
}
