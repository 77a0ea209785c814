import { controlEventsOf, type Recorded, scheduleEventsOf } from "../../../contracts/events/codec.js";
import type { Commit } from "../../../contracts/events/commit.js";
import type { ControlEvent } from "../../../contracts/events/control-events.js";
import type { RunEvent } from "../../../contracts/events/run-events.js";
import type { ScheduleEvent, SkipReason } from "../../../contracts/events/schedule-events.js";
import type { Alert } from "../../../contracts/team/alerts.js";
import { alertsOf } from "../../../engine/run/alerts.js";
import type { Run } from "../../../engine/run/run.js";

function alertOf({ type, data, n, at }: Recorded<ControlEvent>): Alert | undefined {
  if (type === "access.refused") {
    const message = `Rule ${data.rule} refused ${data.operation} to client ${data.client}.`;
    return { format: 1, id: `access.${n}`, at, kind: "denied", cause: `denied:${data.rule}`, message };
  }
  if (type !== "log.recovered" || data.cause !== "lost_tail") return undefined;
  const message = `The broker lost the end of the log, and with it ${data.vanished.length} or more whole runs. Every \`once\` step of an open run waits for a person. Repeat any recent revocation, cancel or erasure.`;
  return { format: 1, id: `log.${data.until}`, at: data.until, kind: "log_truncated", cause: "log", message };
}

const WHY_SKIPPED: Partial<Record<SkipReason, string>> = {
  missed: "no gateway could start runs then",
  overlap: "its last run was still open. It skips more, with no further alert, until that run ends",
  changed: "a deploy changed it first",
  restored: "the log lacks what happened then, so they may have run",
};

/** Whoever pauses a schedule knows what that skips. */
function alertOfSkip({ type, data, at }: Recorded<ScheduleEvent>): Alert | undefined {
  if (type !== "schedule.skipped" || !WHY_SKIPPED[data.reason]) return undefined;
  const { schedule, reason, count, from, goesOn } = data;
  if (goesOn && reason === "overlap") return undefined;
  const ticks = `${count === 1 ? "the tick of" : `${count} ticks from`} ${new Date(from).toISOString()}`;
  const message = `Schedule ${schedule} skipped ${ticks}: ${WHY_SKIPPED[reason]}.`;
  const cause = `schedule_skipped:${schedule}:${reason}`;
  return { format: 1, id: `${cause}:${from}`, at, kind: "schedule_skipped", cause, message };
}

/** For a commit that belongs to no run. */
export function alertsOfCommit(commit: Commit): Alert[] {
  const alerts = [...controlEventsOf(commit).map(alertOf), ...scheduleEventsOf(commit).map(alertOfSkip)];
  return alerts.filter((alert) => alert !== undefined);
}

export function alertsOfRunEvents(run: Run, events: Recorded<RunEvent>[]): Alert[] {
  const alerts: Alert[] = [];
  for (const event of events)
    for (const notice of alertsOf(run, event))
      alerts.push({ format: 1, id: `${run.id}.${event.n}`, at: event.at, runId: run.id, ...notice });
  return alerts;
}
