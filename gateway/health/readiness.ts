import type { Services } from "../services.js";

export interface Readiness {
  ready: boolean;
  problems: string[];
  /** A nearly full system stays ready, since open runs must still finish. */
  storage: "ok" | "nearly_full" | "failing";
  /** A cluster that has lost a server stays ready too, or its callers would be left with no gateway at all. */
  broker: { status: "ok" | "degraded"; servers: number; down: string[]; unflushed: boolean };
  /** When the log last lost its tail, unless it was restored since. */
  logTruncatedAt: string | null;
  /** How search runs, as its workers say. Null without a knowledge base, or while it has no worker. */
  search: { mode: unknown; reason: unknown } | null;
}

export function readinessOf({ control, workforce, storage, watch, closing }: Services): Readiness {
  const { recovery } = control.state;
  const { expected, down } = watch.servers;
  const failure = storage.failure ?? (watch.isRefusingWrites && "The broker does not store what the gateway writes.");
  const problems = [
    closing.aborted && "The gateway is stopping.",
    !control.isConfirmed && "The broker has not confirmed the policy in force within the last second.",
    watch.fault?.message,
    failure,
  ].filter((problem) => typeof problem === "string");
  const statuses = workforce.workersOf("librarian").map(({ status }) => status);
  const status = statuses.find(({ search }) => search === "keywords") ?? statuses[0];
  return {
    ready: problems.length === 0,
    problems,
    storage: failure ? "failing" : storage.isNearlyFull ? "nearly_full" : "ok",
    broker: { status: down.length > 0 ? "degraded" : "ok", servers: expected, down, unflushed: watch.isUnflushed },
    logTruncatedAt: recovery?.cause === "lost_tail" ? new Date(recovery.until).toISOString() : null,
    search: status ? { mode: status.search, reason: status.reason } : null,
  };
}
