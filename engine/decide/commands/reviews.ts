import type { ErrorCode } from "../../../contracts/errors/catalogue.js";
import { BureauError, codedError, failure, fieldFailure } from "../../../contracts/errors/errors.js";
import type { CommandOf } from "../../../contracts/events/commands.js";
import { denial, mayReview } from "../../permissions/interceptor.js";
import { roleOf } from "../../registry.js";
import { correctableParts, misfits, whyNot } from "../../run/corrections.js";
import { type OpenReview, type Step, stepsIn } from "../../run/run.js";
import { inputOf, skillNamed, stripAnswer } from "../../run/values.js";
import { violation } from "../../schemas.js";
import type { DecisionBuilder } from "../steps/decision-builder.js";
import { reviewTermsOf } from "../steps/failures.js";
import { proceed } from "../steps/launch.js";
import { refuses, ruleOnGrants } from "../steps/rulings.js";
import { failStep, succeedStep } from "../steps/step-ends.js";

type Review = CommandOf<"review">;

function checkReviewer(decision: DecisionBuilder, review: OpenReview, { data, payload }: Review): void {
  const refuse = (rule: string, message: string, saw: Record<string, unknown>): never => {
    throw BureauError.from(denial(rule, message, saw));
  };
  const reviewer = decision.ask("client", data.by);
  const roleName = reviewer?.role ?? "";
  if (!mayReview(roleName, roleOf(decision.team, roleName), review.reviewers)) {
    refuse("reviews.reviewers", "the reviewer's role must be one that this review asks for", {
      role: roleName,
      reviewers: review.reviewers ?? "any role that may review",
    });
  }
  const { start, request } = decision.run;
  const requesters = [start.client, request.onBehalfOf, request.attributes.user, ...(request.requesters ?? [])];
  const names = [data.by, payload.onBehalfOf, reviewer?.attributes.user];
  const both = names.find((name) => name !== undefined && requesters.includes(name));
  if (both !== undefined && data.action !== "reject") {
    refuse("reviews.not-own-request", "nobody approves their own request", { requester: both });
  }
}

function notApplicable(message: string): BureauError {
  return codedError("REVIEW_ACTION_INVALID", message);
}

function checkCorrection(decision: DecisionBuilder, step: Step, { data, payload }: Review): void {
  const lens = decision.lens([decision.ask("client", data.by)?.role ?? ""]);
  const read = correctableParts(lens, step);
  if (read.length === 0) {
    throw notApplicable(
      "A correction would not take effect: the workflow reads nothing of this review's value, or reads a part that you may not see. Approve or reject it.",
    );
  }
  const problems = misfits(payload.output, inputOf(lens, step), read);
  if (problems.length > 0) throw BureauError.from(fieldFailure("INPUT_INVALID", "The correction", problems));
}

function checkAction(decision: DecisionBuilder, step: Step, command: Review): void {
  const { payload } = command;
  const { action, checksFit } = command.data;
  if (action === "correct" && payload.output === undefined) throw notApplicable("A correction needs an output.");
  if (action !== "correct" && payload.output !== undefined) throw notApplicable('Use "correct" to give an output.');
  const objection = whyNot(decision, step, action);
  if (objection) throw notApplicable(objection);
  if (action !== "correct") return;
  if (step.kind === "review") {
    if (checksFit) checkCorrection(decision, step, command);
    return;
  }
  const { id, output } = skillNamed(decision.definition, step.target);
  const fault = violation(output, payload.output, "INPUT_INVALID", `The corrected output of ${id}`);
  if (fault) throw BureauError.from(fault);
}

function closeReviewStep(
  decision: DecisionBuilder,
  step: Step,
  verdict: { approved: boolean; value: unknown; by: string; comment: string | null },
): void {
  succeedStep(decision, step.id, { output: verdict }, "person");
}

function reject(
  decision: DecisionBuilder,
  step: Step,
  code: ErrorCode,
  message: string,
  by: string,
  comment?: string,
): void {
  if (step.kind === "review" && reviewTermsOf(decision, step)?.onReject === "continue") {
    closeReviewStep(decision, step, { approved: false, value: step.input, by, comment: comment ?? null });
  } else {
    failStep(decision, step.id, failure(code, message, { details: { by, errors: step.errors } }));
  }
}

export function resolveReview(decision: DecisionBuilder, command: Review): void {
  const { review: n, action, by } = command.data;
  const { output, comment, onBehalfOf } = command.payload;
  const step = stepsIn(decision.run, decision.run.open).find(({ review }) => review?.n === n);
  const review = step?.review;
  if (!step || !review || (review.expiresAt ?? Number.POSITIVE_INFINITY) <= decision.now) {
    throw codedError("REVIEW_CLOSED", "This review is not open. It was decided, it expired, or its run ended.");
  }
  checkReviewer(decision, review, command);
  checkAction(decision, step, command);
  decision.emit({ type: "review.resolved", data: { step: step.id, action, by }, payload: { comment, onBehalfOf } });

  if (action === "reject") {
    reject(
      decision,
      step,
      "REVIEW_REJECTED",
      `${by} rejected ${step.id}${comment ? `: ${comment}` : "."}`,
      by,
      comment,
    );
  } else if (action === "retry" || (action === "approve" && review.reason === "diverged")) {
    proceed(decision, decision.step(step.id));
  } else if (refuses(decision, step, ruleOnGrants(decision, step))) {
    // An approval does not bring back a grant that was revoked while the run waited.
  } else if (step.kind === "review") {
    const value = action === "correct" ? output : step.input;
    closeReviewStep(decision, step, { approved: true, value, by, comment: comment ?? null });
  } else {
    const answer = action === "correct" ? { output } : (step.candidate ?? { output: null });
    const lens = decision.lens([...decision.callersOf(step), step.role ?? ""]);
    succeedStep(decision, step.id, stripAnswer(lens, step, answer), "person");
  }
}

export function expireOrEscalate(decision: DecisionBuilder, step: Step, review: OpenReview): void {
  if (review.expiresAt !== undefined && review.expiresAt <= decision.now) {
    decision.emit({ type: "review.resolved", data: { step: step.id, action: "expire", by: "bureau" }, payload: {} });
    reject(decision, step, "REVIEW_EXPIRED", `Nobody decided ${step.id} in time.`, "bureau");
  } else if (!review.escalated && review.escalateAt <= decision.now) {
    decision.emit({ type: "review.escalated", data: { step: step.id, review: review.n } });
  }
}
