import pMap from "p-map";
import { whenAvailable } from "../../bus/connection/requester.js";
import { unlessMissing } from "../../bus/provision/ensure.js";
import { provisionSettingsOf } from "../../bus/provision/provision.js";
import { prefersMemory, reviveTasks } from "../../bus/provision/task-queues.js";
import { streams } from "../../contracts/runtime/subjects.js";
import { queuedTasksOf } from "../../engine/run/effects.js";
import { awaitIndex } from "../projections/feed.js";
import type { Services } from "../services.js";
import { sendTask } from "./dispatcher.js";

/** In the stream's metadata, with the time of its creation, so that a late mark cannot vouch for a newer stream. */
const FILLED = "bureau.filled";
const RUNS_AT_ONCE = 64;

async function requeue(services: Services, runId: string): Promise<void> {
  try {
    const { run } = await services.store.refresh(runId);
    if (!run) return;
    await services.handler.execute(runId, { type: "lose-queue", data: {} });
    const definition = await services.definitions.get(run.start.definition);
    await Promise.all(queuedTasksOf(run, definition).map((task) => sendTask(services, run, task)));
  } catch (error) {
    if (services.explain(error, runId).retryable) throw error;
  }
}

/**
 * Fills a new task stream from the log. One in memory is lost whenever its broker restarts.
 * Claimed tasks stay with their workers, for as long as those are heard from.
 */
export async function refillTaskQueues(services: Services): Promise<void> {
  const { manager } = services.streams;
  const settings = provisionSettingsOf(services.control.team.manifest);
  const stream = await whenAvailable(unlessMissing(manager.streams.info(streams.tasks)));
  if (stream && stream.config.metadata?.[FILLED] === stream.created) return;
  // Also when the stream is there, since the gateway that made it may have died before it made the consumers.
  if (prefersMemory(settings)) await reviveTasks(manager, settings);
  if (!stream) return;
  await awaitIndex(services);
  await pMap(services.index.openRuns(), (runId) => requeue(services, runId), { concurrency: RUNS_AT_ONCE });
  await whenAvailable(manager.streams.update(streams.tasks, { metadata: { [FILLED]: stream.created } }));
}
