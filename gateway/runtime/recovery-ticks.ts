import pMap from "p-map";
import { awaitIndex } from "../projections/feed.js";
import type { Services } from "../services.js";

const RUNS_AT_ONCE = 16;

/** Any decision about a run heeds a recovery. This makes one for each open run, so that none waits for a task that is gone. */
export function doubterOfOpenRuns(services: Services): () => Promise<void> {
  const { control, index, handler, explain } = services;
  const tick = (runId: string): Promise<unknown> =>
    handler.execute(runId, { type: "tick", data: {} }).catch((error: unknown) => {
      if (explain(error, runId).retryable) throw error;
    });
  let doneUntil = 0;
  return async () => {
    const until = control.state.recovery?.until ?? 0;
    if (until === doneUntil) return;
    await awaitIndex(services);
    await pMap(index.openRuns(until), tick, { concurrency: RUNS_AT_ONCE });
    doneUntil = until;
  };
}
