import { controlEventsOf, type Recorded } from "../../../contracts/events/codec.js";
import type { Commit } from "../../../contracts/events/commit.js";
import type { ControlEvent } from "../../../contracts/events/control-events.js";
import type { RunEvent } from "../../../contracts/events/run-events.js";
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

/** For a commit that belongs to no run. */
export function alertsOfCommit(commit: Commit): Alert[] {
  return controlEventsOf(commit).flatMap((event) => alertOf(event) ?? []);
}

export function alertsOfRunEvents(run: Run, events: Recorded<RunEvent>[]): Alert[] {
  const alerts: Alert[] = [];
  for (const event of events)
    for (const notice of alertsOf(run, event))
      alerts.push({ format: 1, id: `${run.id}.${event.n}`, at: event.at, runId: run.id, ...notice });
  return alerts;
}
