import type { Readiness } from "../../contracts/api/deployment.js";
import type { Services } from "../services.js";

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
