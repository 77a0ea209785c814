import { z } from "zod";
import { Reference } from "../skills/contract.js";
import type { Access } from "../skills/scope.js";
import { KnowledgePath } from "../values/paths.js";
import { Duration, listOf, Name, type OneOrMore } from "../values/primitives.js";
import { Network } from "./network.js";
import { SignalGrant } from "./waits.js";
import { Webhook } from "./webhook.js";

export const DataField = z
  .string()
  .regex(/^(\*|[\p{L}\w-]+(\.[\p{L}\w-]+)*(\.\*)?)$/u, 'use "table.field" or "table.*"');

/** A folder covers all that is under it, so "/policy/*" and "/policy/**" mean "/policy/". */
const KnowledgeGrant = KnowledgePath.transform((path) => path.normalize("NFC").replace(/(\/\*+)+$/, "/")).refine(
  (path) => !path.includes("*"),
  "name a folder or a file, without a pattern",
);

export const FailurePolicy = z.strictObject({
  retries: z.number().int().min(0).max(100).optional(),
  /** The first pause between tries. Each later one is twice as long. */
  backoff: Duration.optional(),
  then: z.enum(["review", "fail"]).optional(),
  reviewers: listOf(Name).optional(),
  escalateAfter: Duration.optional(),
});
export type FailurePolicy = z.infer<typeof FailurePolicy>;

export const Permission = z.enum([
  "review",
  "operate",
  "monitor",
  "audit",
  "manage-clients",
  "act-on-behalf",
  "read-originals",
  "erase",
]);
export type Permission = z.infer<typeof Permission>;

/** The input's `field` must be, or be among, the client's attribute `in`. "onBehalfOf" names its claim. */
export const RowRule = z.strictObject({
  field: z.string().min(1),
  in: z.string().min(1),
  /** Without it, the rule holds for each skill whose input contract has the field. */
  skills: listOf(Reference, 1).optional(),
});
export type RowRule = z.infer<typeof RowRule>;

type WrittenAccess = Partial<Record<keyof Access, OneOrMore<string>>>;

function access(entry: z.ZodType<string, string>): z.ZodPrefault<z.ZodType<Access, WrittenAccess>> {
  return z.strictObject({ read: listOf(entry).default([]), write: listOf(entry).default([]) }).prefault({});
}

export const Variable = z.string().regex(/^[A-Za-z_]\w*$/, "give the name of an environment variable");

export const Role = z.strictObject({
  description: z.string().optional(),
  serves: listOf(Reference).default([]),
  calls: listOf(Reference).default([]),
  signals: listOf(SignalGrant).optional(),
  knowledge: access(KnowledgeGrant),
  data: access(DataField),
  rows: listOf(RowRule).default([]),
  may: listOf(Permission).default([]),
  /** The roles whose clients' runs this role sees, or "*". */
  sees: listOf(z.union([Name, z.literal("*")])).default([]),
  limits: z.strictObject({ pdfPages: z.number().int().positive().optional() }).default({}),
  /** Where its workers may open connections of their own. */
  network: Network.default("none"),
  /** The environment variables that its workers get. */
  secrets: listOf(Variable).default([]),
  /** Like `secrets`, but a worker starts without them. */
  optionalSecrets: listOf(Variable).optional(),
  /** Tasks that one worker runs at a time. */
  concurrency: z.number().int().min(1).max(1000).default(16),
  /** New runs a second, for each client of this role on each gateway. */
  rateLimit: z.union([z.number().positive(), z.literal("none")], 'use a number above 0, or "none"').default(200),
  /** Skills that its workers may start in a second, all together. */
  callsPerSecond: z.number().positive().optional(),
  /** Pause this role while a document in its scope is damaged. */
  pauseOnDamage: z.boolean().default(false),
  onFailure: FailurePolicy.default({}),
});
export type Role = z.infer<typeof Role>;

export const ClientProfile = z.strictObject({ role: Name, attributes: z.record(z.string(), z.json()).default({}) });
export type ClientProfile = z.infer<typeof ClientProfile>;

/** A client as a team declares it. One that is added at run time cannot name an address. */
export const DeclaredClient = ClientProfile.extend({ webhook: Webhook.optional() });
export type DeclaredClient = z.infer<typeof DeclaredClient>;

/** What policies and the record know of a client. */
export function profileOf({ role, attributes }: ClientProfile): ClientProfile {
  return { role, attributes };
}
