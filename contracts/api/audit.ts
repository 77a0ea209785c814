import { z } from "zod";
import { ExportRequest } from "../audit/audit.js";
import { Checkpoint, PublicKey } from "../events/signed-events.js";
import { Hash } from "../values/primitives.js";
import { Count, Flag, LabelFilter } from "../values/query.js";
import { Bytes, type Declarations, NoInput } from "./declaration.js";

/** A checkpoint as an export would hold it: a CloudEvent in the structured JSON form. */
const CheckpointLine = z.object({
  specversion: z.string(),
  id: z.string(),
  source: z.string(),
  type: z.string(),
  time: z.string(),
  datacontenttype: z.string(),
  subject: z.string(),
  data: z.object({
    seq: z.number(),
    n: z.number(),
    open: Checkpoint,
    sealedHash: Hash.optional(),
    prev: z.string(),
    hash: Hash,
  }),
});

export const SigningKeys = z.object({
  key: PublicKey.describe("The key in force."),
  keys: z.array(PublicKey).describe("Every key that has been in force, oldest first."),
});
export type SigningKeys = z.infer<typeof SigningKeys>;

export const ErasurePage = z.strictObject({ after: Count.default(0), dryRun: Flag.default(false) });

const Names = z.array(z.string());

export const Erasure = z.object({
  ok: z.boolean().describe("Nothing is `open` or `unfinished`. With `next`, that is of this page alone."),
  erased: Names,
  undelivered: Names.optional().describe(
    "Those of the erased runs whose outcome was still owed to a webhook, and is dropped.",
  ),
  open: Names.describe(
    "Runs that stay, since they, or a run with a copy from them, have not finished or cannot be read.",
  ),
  shared: Names.describe(
    "Other runs, which keep an answer that an erased run had cached, since they asked the same for other customers.",
  ),
  archives: Names.describe("Archives that hold some of the erased runs, and that no gateway could rewrite."),
  unfinished: Names.describe("Where the data may still be, and why."),
  next: z.number().optional().describe("Continues the erasure, as `after`."),
});
export type Erasure = z.infer<typeof Erasure>;

export const ERASURE_ERRORS = ["SIGNING_KEY_MISSING", "BROKER_DEGRADED", "QUEUE_BUSY"] as const;

export const AUDIT_OPERATIONS = {
  "audit.export": {
    route: "GET /v1/audit/export",
    summary: "Gives one part of an export, as CloudEvents JSON Lines. Its last line says where the next begins",
    needs: ["audit"],
    input: ExportRequest.extend({
      asOf: Count.optional().describe("From the export's first line"),
      after: Count.default(0).describe("The `through` of the last part's seal"),
    }),
    output: Bytes,
    errors: ["SIGNING_KEY_MISSING"],
  },
  "audit.definition": {
    route: "GET /v1/audit/definitions/:hash",
    summary: "Gives the export's line for a team that a seal names",
    needs: ["audit"],
    input: z.strictObject({ hash: Hash }),
    output: Bytes,
    errors: ["DEFINITION_NOT_FOUND", "SIGNING_KEY_MISSING"],
  },
  "audit.document": {
    route: "GET /v1/audit/documents/:version",
    summary: "Gives the export's line for a document version that a seal names, with its masked text",
    needs: ["audit"],
    input: z.strictObject({ version: z.string().regex(/^[0-9a-f]{1,64}$/) }),
    output: Bytes,
    errors: ["SIGNING_KEY_MISSING"],
  },
  "audit.checkpoint": {
    route: "GET /v1/audit/checkpoint",
    summary: "Gives a signed checkpoint that covers the whole stream so far, for the auditor to keep",
    needs: ["audit"],
    input: NoInput,
    output: CheckpointLine,
    errors: ["SIGNING_KEY_MISSING"],
  },
  "audit.keys": {
    route: "GET /v1/audit/keys",
    summary: "Gives the public key in force, and those before it",
    needs: ["audit"],
    input: NoInput,
    output: SigningKeys,
    errors: ["SIGNING_KEY_MISSING"],
  },
  "audit.rotate": {
    route: "POST /v1/audit/keys/rotate",
    summary: "Hands the signing of the record over to another key that the gateways hold",
    needs: ["operate"],
    input: z.strictObject({
      to: PublicKey,
      lost: Flag.default(false).describe("The old key cannot sign the handover"),
    }),
    output: SigningKeys,
    errors: ["SIGNING_KEY_MISSING", "SIGNING_KEY_RETIRED"],
  },
  "audit.erase": {
    route: "POST /v1/audit/erase",
    summary: "Replaces finished runs that carry the labels by signed stubs, and destroys their data and chats",
    needs: ["erase"],
    input: ErasurePage.extend({ label: LabelFilter }).refine(({ label }) => label.length > 0, {
      path: ["label"],
      error: "give at least one, as name=value",
    }),
    output: Erasure,
    errors: ERASURE_ERRORS,
  },
} as const satisfies Declarations;
