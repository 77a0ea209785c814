import assert from "node:assert";
import { randomUUID } from "node:crypto";
import pMap from "p-map";
import type { SCHEDULE_OPERATIONS, ScheduledRun, ScheduleView } from "../../../contracts/api/schedules.js";
import { hasCode } from "../../../contracts/errors/errors.js";
import type { Firing, ScheduleOrigin } from "../../../contracts/events/schedule-events.js";
import { type Run, statusOf } from "../../../engine/run/run.js";
import { schedulesOf } from "../../../engine/schedules/schedule.js";
import { nextTick, scheduledRunId } from "../../../engine/schedules/ticks.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Handlers } from "../../operations/call.js";
import type { Admission } from "../../runtime/admission.js";
import type { RunStore } from "../../runtime/run-store.js";
import type { ScheduleChains } from "./schedule-chains.js";
import type { ScheduledRuns } from "./scheduled-runs.js";

interface Parts {
  chains: ScheduleChains;
  runs: ScheduledRuns;
  store: RunStore;
  control: ControlLog;
  admission: Admission;
}

function instant(time: number): string {
  return new Date(time).toISOString();
}

/** An operator may lack the grant to see the run, so this holds none of its data. */
function viewOfRun(run: Run, { tick, by }: ScheduleOrigin): ScheduledRun {
  return { runId: run.id, tick: instant(tick), by, status: statusOf(run), code: run.end && run.stop?.error.code };
}

export function scheduleHandlers(parts: Parts): Handlers<typeof SCHEDULE_OPERATIONS> {
  const { chains, runs, store, control, admission } = parts;

  async function viewOfFiring(firing: Firing): Promise<ScheduledRun> {
    try {
      return viewOfRun(await runs.runOf(firing), firing);
    } catch (error) {
      if (!hasCode(error, "RUN_REMOVED", "RUN_QUARANTINED")) throw error;
      const status = hasCode(error, "RUN_REMOVED") ? "removed" : "quarantined";
      return { runId: firing.run, tick: instant(firing.tick), by: firing.by, status };
    }
  }

  async function viewOf(name: string): Promise<ScheduleView> {
    const facts = await chains.read(name);
    const { workflow, cron, timeZone, as, catchUp, overlap } = facts.schedule;
    const { pausedBy, reason, last, skipped, lastSkip } = facts.state;
    const next = nextTick(facts);
    return {
      ...{ name, workflow, cron, timeZone, as, catchUp, overlap },
      state: pausedBy ? "paused" : "scheduled",
      paused: pausedBy ? { by: pausedBy, reason } : undefined,
      next: pausedBy || !Number.isFinite(next) ? undefined : instant(next),
      last: last && (facts.run ? viewOfRun(facts.run, last) : await viewOfFiring(last)),
      skipped,
      lastSkip: lastSkip && { ...lastSkip, from: instant(lastSkip.from), to: instant(lastSkip.to) },
    };
  }

  return {
    async "schedules.list"() {
      await control.refresh();
      return { schedules: await pMap(schedulesOf(control.team.manifest).keys(), viewOf, { concurrency: 16 }) };
    },
    async "schedules.pause"({ schedule, reason }, { caller }) {
      await chains.execute(schedule, { type: "pause", data: { by: caller.name }, payload: { reason } });
      return { schedule, paused: true };
    },
    async "schedules.resume"({ schedule }, { caller }) {
      await chains.execute(schedule, { type: "resume", data: { by: caller.name } });
      return { schedule, paused: false };
    },
    async "schedules.trigger"({ schedule, key }, { caller }) {
      const runId = scheduledRunId(schedule, caller.name, key ?? randomUUID());
      const earlier = key === undefined ? undefined : (await store.refresh(runId)).run;
      if (earlier?.start.schedule) return { schedule, ...viewOfRun(earlier, earlier.start.schedule) };
      const command = { type: "trigger", data: { by: caller.name, run: runId } } as const;
      const { state } = await chains.execute(schedule, command, ({ workflow }) =>
        admission.check(caller.name, workflow),
      );
      assert(state.last);
      return { schedule, ...(await viewOfFiring(state.last)) };
    },
  };
}
