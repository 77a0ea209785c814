import { hasCode } from "../../contracts/errors/errors.js";
import type { RunEvent } from "../../contracts/events/run-events.js";
import type { Alert } from "../../contracts/team/alerts.js";
import { REQUIRED_ROLES_RULE } from "../permissions/interceptor.js";
import { isRefusal, type Run, stepOf } from "./run.js";
import { reviewIdOf } from "./waits.js";

type AlertNotice = Pick<Alert, "kind" | "cause" | "message">;

/** Alerts name rules, steps and runs, and never quote a payload: they leave the system. */
export function alertsOf(run: Run, event: RunEvent): AlertNotice[] {
  const alert = (kind: Alert["kind"], about: string, message: string): AlertNotice => ({
    kind,
    cause: `${kind}:${about}`,
    message,
  });
  const late = (id: string, sequel: string): AlertNotice[] => {
    const { target = "" } = stepOf(run, id);
    return [alert("late_success", target, `${target} in step ${id} succeeded after its review was decided. ${sequel}`)];
  };
  switch (event.type) {
    case "attempt.succeededLate":
      return late(event.data.step, "Check that it has not happened twice.");
    case "step.settledLate":
      return event.data.happened && stepOf(run, event.data.step).cleared
        ? late(event.data.step, "The run took it as not having happened.")
        : [];
    case "review.escalated": {
      const { name, target } = stepOf(run, event.data.step);
      const message = `Review ${reviewIdOf(run, event.data.review)} of ${run.start.workflow} is overdue.`;
      return [alert("review_overdue", `${run.start.workflow}:${target ?? name}`, message)];
    }
    case "call.denied": {
      const { rule, skill, step } = event.data;
      if (rule !== REQUIRED_ROLES_RULE) {
        return [alert("denied", rule, `Rule ${rule} refused ${skill} to client ${run.start.client}.`)];
      }
      const { path, missing } = (event.payload.details?.saw ?? {}) as { path: string; missing: string[] };
      return [alert("required_role_missing", path, `Step ${step} was refused: ${path} needs ${missing.join(", ")}.`)];
    }
    case "step.failed": {
      const { origin, target = "", losses } = stepOf(run, event.data.step);
      if (origin === "compensation")
        return [alert("compensation_failed", target, `${target} failed: ${event.data.code}.`)];
      const isDeadLetter = hasCode(event.payload, "DEAD_LETTER") && losses > 0;
      return isDeadLetter ? [alert("dead_letter", target, `A task of ${target} keeps losing its worker.`)] : [];
    }
    case "webhook.abandoned": {
      const { client } = run.start;
      const message = `An outcome could not be delivered to the webhook of ${client} (${event.data.reason}). Send it again with \`bureau runs resend\`.`;
      return [alert("dead_letter", `webhook:${client}`, message)];
    }
    case "run.failed":
    case "run.cancelled": {
      const notices = (event.data.inDoubt ?? []).slice(0, 1).map((id) => {
        const message = `Step ${id} may have acted, and was not undone. The run's inDoubt lists every such step.`;
        return alert("compensation_failed", stepOf(run, id).target ?? "", message);
      });
      // No caller waits for a scheduled run, so nobody else would hear of it.
      const schedule = event.type === "run.failed" && run.start.schedule?.schedule;
      if (!schedule) return notices;
      const message = `A run of schedule ${schedule} ${isRefusal(run) ? "was refused" : "failed"}: ${event.data.code}.`;
      return [...notices, alert("schedule_failed", schedule, message)];
    }
    case "step.succeeded":
      return event.data.source === "worker" && stepOf(run, event.data.step).cleared
        ? late(event.data.step, "Its result was taken, and it was not run again.")
        : [];
    default:
      return [];
  }
}
