import pMap from "p-map";
import { unlessMissing } from "../../bus/connection/missing.js";
import { whenAvailable } from "../../bus/connection/requester.js";
import type { Streams } from "../../bus/connection/streams.js";
import { provisionSettingsOf } from "../../bus/provision/provision.js";
import { flushesEachWrite } from "../../bus/provision/stream-settings.js";
import { hasLanes, reviveTasks } from "../../bus/provision/task-queues.js";
import { streams } from "../../contracts/runtime/subjects.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import type { Logger } from "../../telemetry/log.js";
import type { Agenda } from "./agenda.js";
import type { Dispatcher } from "./dispatcher.js";
import { explain } from "./explain.js";

/** In the stream's metadata, with the time of its creation, so that a late mark cannot vouch for a newer stream. */
const FILLED = "bureau.filled";
const RUNS_AT_ONCE = 64;

/**
 * Fills a new task stream from the log. One in memory is lost whenever its broker restarts.
 * Claimed tasks stay with their workers, for as long as those are heard from.
 */
export async function refillQueues(
  { manager }: Streams,
  team: Manifest,
  agenda: Agenda,
  dispatcher: Dispatcher,
  log: Logger,
): Promise<void> {
  const settings = provisionSettingsOf(team);
  const stream = await whenAvailable(unlessMissing(manager.streams.info(streams.tasks)));
  if (stream && !hasLanes(stream)) await reviveTasks(manager, settings);
  if (stream && stream.config.metadata?.[FILLED] === stream.created) return;
  // Also when the stream is there, since the gateway that made it may have died before it made the consumers.
  if (flushesEachWrite(settings)) await reviveTasks(manager, settings);
  if (!stream) return;
  await agenda.current();
  const requeue = (runId: string): Promise<void> =>
    dispatcher.requeue(runId).catch((error: unknown) => {
      if (explain(log, error, runId).retryable) throw error;
    });
  await pMap(agenda.activeRuns(), requeue, { concurrency: RUNS_AT_ONCE });
  await whenAvailable(manager.streams.update(streams.tasks, { metadata: { [FILLED]: stream.created } }));
}
