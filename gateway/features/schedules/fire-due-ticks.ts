import pMap from "p-map";
import { schedulesOf, timetableOf } from "../../../engine/schedules/schedule.js";
import { nextTick } from "../../../engine/schedules/ticks.js";
import type { Logger } from "../../../telemetry/log.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Storage } from "../../health/storage.js";
import { explain } from "../../runtime/explain.js";
import type { Job } from "../../runtime/jobs.js";
import type { ScheduleChains } from "./schedule-chains.js";

const SCHEDULES_AT_ONCE = 16;
/** For a tick that waits for the last run, or that met an error. */
const LOOK_AGAIN_MS = 1000;

interface Parts {
  chains: ScheduleChains;
  control: ControlLog;
  storage: Storage;
  log: Logger;
}

/** Every gateway looks at each schedule at each of its ticks, and reads nothing in between. */
export function fireDueTicks({ chains, control, storage, log }: Parts, until: AbortSignal): Job {
  const lookAt = new Map<string, number>();
  let seen = control.state.schedules;

  /** Returns when to look again. */
  const advance = async (name: string): Promise<number> => {
    for (;;) {
      storage.check();
      const facts = await chains.execute(name, { type: "tick", data: {} });
      const { schedule, state, now, isChange } = facts;
      // Another gateway may take the resume, after which this is the first tick.
      if (state.pausedBy) return timetableOf(schedule).after(now);
      const next = nextTick(facts);
      if (next > now) return next;
      if (!isChange || until.aborted) return now + LOOK_AGAIN_MS;
    }
  };

  const look = async (name: string): Promise<void> => {
    const at = await advance(name).catch((error: unknown) => {
      if (!until.aborted) explain(log, error);
      return Date.now() + LOOK_AGAIN_MS;
    });
    lookAt.set(name, at);
  };

  return async () => {
    if (seen !== control.state.schedules) lookAt.clear();
    seen = control.state.schedules;
    const due = [...schedulesOf(control.team.manifest).keys()].filter((name) => (lookAt.get(name) ?? 0) <= Date.now());
    await pMap(due, look, { concurrency: SCHEDULES_AT_ONCE });
  };
}
