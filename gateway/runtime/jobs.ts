import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../../telemetry/log.js";
import { explain } from "./explain.js";

/** Background work that is tried again and again, and does nothing when nothing is due. */
export type Job = () => Promise<unknown>;

const PAUSE_MS = 300;

/** Repeats each job until the signal. While the broker is away, each try fails and the next one comes. */
export function repeat(jobs: Job[], until: AbortSignal, log: Logger): Promise<unknown> {
  // Each job listens to it while it pauses.
  setMaxListeners(0, until);
  const keepUp = async (job: Job): Promise<void> => {
    while (!until.aborted) {
      await (async () => job())().catch((error: unknown) => until.aborted || explain(log, error));
      await sleep(PAUSE_MS, undefined, { signal: until }).catch(() => {});
    }
  };
  return Promise.all(jobs.map(keepUp));
}
