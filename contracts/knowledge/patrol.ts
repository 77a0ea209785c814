/** The gateways' own identity. It is no valid client name, so it has no token and nobody can pose as it. */
export const PATROL_CLIENT = "bureau:patrol";
export const PATROL_ROLE = "knowledge-patrol";

export type Problem =
  | "source_changed"
  | "source_missing"
  | "source_unreadable"
  | "pin_not_ingested"
  | "pin_mismatch"
  | "original_damaged"
  | "parsed_damaged"
  | "index_damaged"
  | "role_missing";

export interface Finding {
  path: string;
  problem: Problem;
  /** `unrepaired` and `quarantined` fail the patrol. */
  outcome: "noted" | "repaired" | "unrepaired" | "quarantined";
  message: string;
}

export interface PatrolReport {
  format: 1;
  ok: boolean;
  trigger: "schedule" | "demand" | "low_confidence";
  startedAt: string;
  durationMs: number;
  documents: number;
  /** The gravest first. */
  findings: Finding[];
  /** Findings that did not fit. */
  omitted: number;
  /** Documents that an earlier patrol quarantined, and that are sound again. */
  released: number;
  /** Documents that `bureau reindex` would rebuild for the model in use. */
  outdated: number;
  /** The roles that the patrol holds paused. */
  paused: string[];
  /** Why it could not finish. */
  error?: { code: string; message: string };
}

export function isFailing({ outcome }: Finding): boolean {
  return outcome === "unrepaired" || outcome === "quarantined";
}
