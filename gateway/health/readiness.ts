import type { Readiness } from "../../contracts/api/deployment.js";
import type { ControlLog } from "../control/control-log.js";
import type { LogWatch } from "./log-watch.js";
import type { Storage } from "./storage.js";

export function readinessOf(
  control: ControlLog,
  storage: Storage,
  watch: LogWatch,
  closing: AbortSignal,
): Omit<Readiness, "search"> {
  const { recovery } = control.state;
  const { expected, down } = watch.servers;
  const failure = storage.failure ?? (watch.isRefusingWrites && "The broker does not store what the gateway writes.");
  const problems = [
    closing.aborted && "The gateway is stopping.",
    !control.isConfirmed && "The broker has not confirmed the policy in force within the last second.",
    watch.fault?.message,
    failure,
  ].filter((problem) => typeof problem === "string");
  return {
    ready: problems.length === 0,
    problems,
    storage: failure ? "failing" : storage.isNearlyFull ? "nearly_full" : "ok",
    broker: { status: down.length > 0 ? "degraded" : "ok", servers: expected, down, unflushed: watch.isUnflushed },
    logTruncatedAt: recovery?.cause === "lost_tail" ? new Date(recovery.until).toISOString() : null,
  };
}
