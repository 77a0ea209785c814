import { z } from "zod";

/** The gateways' own identity. It is no valid client name, so it has no token and nobody can pose as it. */
export const PATROL_CLIENT = "bureau:patrol";
export const PATROL_ROLE = "knowledge-patrol";

export const PatrolProblem = z.enum([
  "source_changed",
  "source_missing",
  "source_unreadable",
  "pin_not_ingested",
  "pin_mismatch",
  "original_damaged",
  "parsed_damaged",
  "index_damaged",
  "role_missing",
]);
export type PatrolProblem = z.infer<typeof PatrolProblem>;

export const PatrolFinding = z.object({
  path: z.string(),
  problem: PatrolProblem,
  outcome: z.enum(["noted", "repaired", "unrepaired", "quarantined"]).describe("The last two fail the patrol."),
  message: z.string(),
});
export type PatrolFinding = z.infer<typeof PatrolFinding>;

export const PatrolReport = z.object({
  format: z.literal(1),
  ok: z.boolean(),
  trigger: z.enum(["schedule", "demand", "low_confidence", "store"]),
  startedAt: z.string(),
  durationMs: z.number(),
  documents: z.number(),
  findings: z.array(PatrolFinding).describe("The gravest first."),
  omitted: z.number().describe("Findings that did not fit."),
  released: z.number().describe("Documents that an earlier patrol quarantined, and that are sound again."),
  outdated: z.number().describe("Documents that `bureau reindex` would rebuild for the model in use."),
  paused: z.array(z.string()).describe("The roles that the patrol holds paused."),
  error: z.object({ code: z.string(), message: z.string() }).optional().describe("Why it could not finish."),
});
export type PatrolReport = z.infer<typeof PatrolReport>;

export function isFailing({ outcome }: PatrolFinding): boolean {
  return outcome === "unrepaired" || outcome === "quarantined";
}
