import { unseal } from "../../../audit/chain.js";
import { ACCESS_CHAIN, CONTROL_CHAIN, type Commit, type StoredEvent } from "../../../contracts/events/commit.js";
import type { ControlEvent } from "../../../contracts/events/control-events.js";
import type { RunEvent } from "../../../contracts/events/run-events.js";
import type { Alert } from "../../../contracts/team/alerts.js";
import { alertsOf } from "../../../engine/run/alerts.js";
import type { Run } from "../../../engine/run/run.js";

function alertOf(stored: StoredEvent): Alert | undefined {
  const { type, data } = unseal(stored) as ControlEvent;
  if (type === "access.refused") {
    const message = `Rule ${data.rule} refused ${data.operation} to client ${data.client}.`;
    return {
      format: 1,
      id: `access.${stored.n}`,
      at: stored.at,
      kind: "denied",
      cause: `denied:${data.rule}`,
      message,
    };
  }
  if (type !== "log.recovered" || data.cause !== "lost_tail") return undefined;
  const message = `The broker lost the end of the log, and with it ${data.vanished.length} or more whole runs. Every \`once\` step of an open run waits for a person. Repeat any recent revocation, cancel or erasure.`;
  return { format: 1, id: `log.${data.until}`, at: data.until, kind: "log_truncated", cause: "log", message };
}

/** For a commit that belongs to no run. */
export function alertsOfCommit({ chain, events }: Commit): Alert[] {
  return chain === ACCESS_CHAIN || chain === CONTROL_CHAIN ? events.flatMap((stored) => alertOf(stored) ?? []) : [];
}

export function alertsOfRunCommit(commit: Commit, run: Run, events: RunEvent[]): Alert[] {
  return events.flatMap((event, position) =>
    alertsOf(run, event).map((notice): Alert => {
      const { n = 0, at = 0 } = commit.events[position] ?? {};
      return { format: 1, id: `${run.id}.${n}`, at, runId: run.id, ...notice };
    }),
  );
}
