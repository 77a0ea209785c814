import type { Settings } from "../contracts/team/manifest.js";

/** A skill version's breaker. It is folded from the log, so all gateways agree on it. No record means closed. */
export interface Breaker {
  /** The different tasks that have failed since the last success. */
  failing: string[];
  /** Past this time, one probe decides. */
  openUntil?: number;
}

function isOpenAt(breaker: Breaker | undefined, at: number): boolean {
  return breaker?.openUntil !== undefined && at < breaker.openUntil;
}

export function afterFailure(
  breaker: Breaker | undefined,
  task: string,
  at: number,
  settings: Settings["breaker"],
): Breaker {
  // Tasks that were already running when it opened say nothing new.
  if (breaker && isOpenAt(breaker, at)) return breaker;
  const failing = [...new Set([...(breaker?.failing ?? []), task])].slice(-settings.failures);
  const opens = breaker?.openUntil !== undefined || failing.length >= settings.failures;
  return opens ? { failing, openUntil: at + settings.openFor } : { failing };
}

export function afterSuccess(breaker: Breaker | undefined, at: number): Breaker | undefined {
  return isOpenAt(breaker, at) ? breaker : undefined;
}

/** A probe that ends neither way, through bad input or a cancel, gives way to another after this long. */
const PROBE_GRACE_MS = 5000;

export type Passage = "pass" | "blocked" | "needs-probe";

export function passageOf(
  breaker: Breaker | undefined,
  probe: { task: string; at: number } | undefined,
  { task, now, timeoutMs }: { task: string; now: number; timeoutMs: number },
): Passage {
  if (breaker?.openUntil === undefined) return "pass";
  if (now < breaker.openUntil) return "blocked";
  if (!probe || probe.at < breaker.openUntil) return "needs-probe";
  if (probe.task === task) return "pass";
  return now < probe.at + timeoutMs + PROBE_GRACE_MS ? "blocked" : "needs-probe";
}
