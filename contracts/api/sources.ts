import { z } from "zod";
import { Trust } from "../knowledge/catalog.js";
import { SyncReport } from "../knowledge/sync.js";
import { IdempotencyKey } from "../runtime/submission.js";
import { type Declarations, NoInput } from "./declaration.js";
import { ADMISSION_ERRORS, RUN_ERRORS } from "./runs.js";

export const SyncState = z.object({
  runId: z.string().describe("The sync's latest run."),
  isDone: z.boolean(),
  report: SyncReport.optional().describe("Of the work so far, until it is done."),
  waitingFor: z.array(z.string()),
  reviewId: z.string().optional().describe("Approving it deletes what the report holds back."),
});
export type SyncState = z.infer<typeof SyncState>;

export const SourceView = z.object({
  name: z.string(),
  description: z.string(),
  folders: z.array(z.string()),
  trust: Trust,
  everyMs: z.number().optional(),
  documents: z.number(),
  isSyncing: z.boolean(),
  maySync: z.boolean(),
  last: SyncState.optional().describe("The latest sync that is done."),
});
export type SourceView = z.infer<typeof SourceView>;

const OfSource = z.strictObject({
  source: z.string().max(200),
  wait: z.coerce.number<number>().min(0).max(300).default(0),
});

export const SOURCE_OPERATIONS = {
  "sources.list": {
    route: "GET /v1/sources",
    summary: "Shows each source whose folders the caller may write, with its latest sync",
    input: NoInput,
    output: z.object({
      sources: z.array(SourceView),
      strays: z
        .array(z.object({ source: z.string(), folder: z.string(), documents: z.number() }))
        .describe("Documents that a source brought, and that no source follows now."),
    }),
  },
  "sources.sync": {
    route: "POST /v1/sources/:source/sync",
    summary: "Syncs a source now. The caller needs the grant sync-NAME",
    repeatable: "with-key",
    input: OfSource.extend({ full: z.boolean().optional(), key: IdempotencyKey.optional() }),
    output: SyncState,
    errors: ["SOURCE_NOT_FOUND", "IDEMPOTENCY_KEY_REUSED", ...ADMISSION_ERRORS],
  },
  "sources.follow": {
    route: "GET /v1/sources/:source/syncs/:runId",
    summary: "Shows how far a sync is, which may take several runs",
    input: OfSource.extend({ runId: z.string().max(200) }),
    output: SyncState,
    errors: ["SOURCE_NOT_FOUND", ...RUN_ERRORS],
  },
} as const satisfies Declarations;
