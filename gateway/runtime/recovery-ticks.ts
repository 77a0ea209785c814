import pMap from "p-map";
import type { Logger } from "../../telemetry/log.js";
import type { ControlLog } from "../control/control-log.js";
import type { Agenda } from "./agenda.js";
import { explain } from "./explain.js";
import type { RunHandler } from "./run-handler.js";

const RUNS_AT_ONCE = 16;

/** Any decision about a run heeds a recovery. This makes one for each open run, so that none waits for a task that is gone. */
export function recoveryTicks(
  control: ControlLog,
  agenda: Agenda,
  handler: RunHandler,
  log: Logger,
): () => Promise<void> {
  const tick = (runId: string): Promise<unknown> =>
    handler.execute(runId, { type: "tick", data: {} }).catch((error: unknown) => {
      if (explain(log, error, runId).retryable) throw error;
    });
  let doneUntil = 0;
  return async () => {
    const until = control.state.recovery?.until ?? 0;
    if (until === doneUntil) return;
    await agenda.current();
    await pMap(agenda.openRuns(until), tick, { concurrency: RUNS_AT_ONCE });
    doneUntil = until;
  };
}
