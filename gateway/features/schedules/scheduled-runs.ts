import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { hasCode } from "../../../contracts/errors/errors.js";
import { scheduleEventsOf } from "../../../contracts/events/codec.js";
import type { Commit } from "../../../contracts/events/commit.js";
import type { Firing } from "../../../contracts/events/schedule-events.js";
import { activeProfile } from "../../../engine/control.js";
import type { Run } from "../../../engine/run/run.js";
import { schedulesOf, submitCommandOf } from "../../../engine/schedules/schedule.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Definitions } from "../../control/definitions.js";
import type { RunHandler } from "../../runtime/run-handler.js";
import type { RunStore } from "../../runtime/run-store.js";
import type { Submissions } from "../../runtime/submissions.js";

interface Parts {
  control: ControlLog;
  definitions: Definitions;
  handler: RunHandler;
  store: RunStore;
  submissions: Submissions;
}

/** Starts the runs that schedules have fired. A firing names its run, so a repeat changes nothing. */
export class ScheduledRuns {
  constructor(private readonly parts: Parts) {}

  /** As part of a commit's dispatch, which another gateway takes over if this one dies. */
  async dispatch(commit: Commit): Promise<void> {
    for (const { type, data } of scheduleEventsOf(commit)) if (type === "schedule.fired") await this.start(data);
  }

  /** The firing's run, which is started if need be. */
  async runOf(firing: Firing): Promise<Run> {
    return (await this.parts.store.refresh(firing.run)).run ?? this.start(firing);
  }

  /** That run, or its latest retry. Nothing for one that can do no more, which must not stop the schedule. */
  async latestOf(firing: Firing): Promise<Run | undefined> {
    try {
      return await this.parts.handler.latestOf(await this.runOf(firing));
    } catch (error) {
      if (hasCode(error, "RUN_REMOVED", "RUN_QUARANTINED")) return undefined;
      throw error;
    }
  }

  private async start(firing: Firing): Promise<Run> {
    const { control, definitions, submissions } = this.parts;
    const schedule = schedulesOf(await definitions.get(firing.team)).get(firing.schedule);
    assert(schedule, `team ${firing.team} has no schedule ${firing.schedule}`);
    await control.confirm();
    const attributes = activeProfile(control.state, schedule.as)?.attributes ?? {};
    return submissions.startOnce(firing.run, submitCommandOf(schedule, firing, { attributes, seed: randomUUID() }));
  }
}
