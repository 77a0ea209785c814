import { codedError, toFailure } from "../../../contracts/errors/errors.js";
import type { CommandOf } from "../../../contracts/events/commands.js";
import type { RunRequest } from "../../../contracts/events/run-events.js";
import { hashOf, own } from "../../../contracts/values/json.js";
import { unknownTarget } from "../../registry.js";
import { isRefusal, ROOT, runIdOf } from "../../run/run.js";
import type { DecisionBuilder } from "../steps/decision-builder.js";
import { calleeOf, launch, openStep } from "../steps/launch.js";
import { heedRecovery } from "../steps/recovery.js";
import { stopRun } from "../steps/step-ends.js";

function bodyHashOf(seed: string, workflow: string, { input, labels, onBehalfOf }: RunRequest): string {
  return hashOf(seed, workflow, input, labels, onBehalfOf);
}

function repeat(decision: DecisionBuilder, { data: { workflow, submissionSeq }, payload }: CommandOf<"submit">): void {
  const { start, request, retriedAs, submissionSeq: answered = 0 } = decision.run;
  if (bodyHashOf(request.seed, workflow, payload) !== start.bodyHash) {
    const message = "This idempotency key was used with another body. Use a new key for a new task.";
    throw codedError("IDEMPOTENCY_KEY_REUSED", message, { details: { firstRunId: decision.runId } });
  }
  // The broker's redelivery of a submission is not the client asking again. A retried run's successor answers for it.
  if (!retriedAs && submissionSeq !== undefined && submissionSeq > answered) {
    decision.emit({ type: "outcome.requested", data: { submissionSeq } });
  }
}

export function submit(decision: DecisionBuilder, command: CommandOf<"submit">): void {
  if (decision.state) {
    repeat(decision, command);
    return;
  }
  const { data, payload } = command;
  const { workflow, client, submissionSeq, retryOf, refusal, acceptedAt } = data;
  const role = decision.ask("client", client)?.role ?? "";
  const deadline = own(decision.definition.workflows, workflow)?.deadline;
  decision.emit({
    type: "run.started",
    data: {
      workflow,
      client,
      role,
      definition: decision.facts.team.hash,
      bodyHash: bodyHashOf(payload.seed, workflow, payload),
      allowanceMs: decision.definition.settings.deadline,
      deadlineAt: deadline && decision.now + deadline,
      submissionSeq,
      retryOf,
      schedule: data.schedule,
    },
    payload,
  });
  heedRecovery(decision, acceptedAt);
  const callee = refusal ? undefined : calleeOf(decision, workflow, role);
  if (!callee) stopRun(decision, "failed", refusal ?? toFailure(unknownTarget(workflow)));
  else
    launch(
      decision,
      openStep(decision, { step: ROOT, name: workflow, origin: "root", ...callee }, () => payload.input),
    );
}

/** Hands a failed run over to a linked one. The link comes first, so that only one of the two can undo a step. */
export function linkRetry(decision: DecisionBuilder, by: string): void {
  const { run } = decision;
  if (run.retriedAs) return;
  if (run.end?.status !== "failed" || (isRefusal(run) && !run.start.retryOf)) {
    throw codedError("RUN_NOT_RETRYABLE", "Only a run that was accepted and then failed can be retried.");
  }
  if (run.open.size > 0) {
    throw codedError("RUN_NOT_RETRYABLE", "The run is still compensating.", { retryable: true });
  }
  decision.emit({ type: "run.retried", data: { by, retry: runIdOf("", run.id, "retry") } });
}
