import { failure, isBureauError, messageOf, toFailure } from "../../contracts/errors/errors.js";
import type { Failure } from "../../contracts/errors/failure.js";
import { traceOf } from "../../telemetry/faults.js";
import type { Logger } from "../../telemetry/log.js";

/** What a caller may know of an error. One without a code is unexpected, and only the log describes it. */
export function explain(log: Logger, error: unknown, runId?: string): Failure {
  if (isBureauError(error)) return toFailure(error);
  log.error({ run: runId, reason: messageOf(error), ...traceOf(error) }, "Unexpected error");
  return failure("INTERNAL", "The gateway met an unexpected error, which its log describes.");
}
