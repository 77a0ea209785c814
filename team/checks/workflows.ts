import type { Manifest } from "../../contracts/team/manifest.js";
import type { StepSpec, Workflow } from "../../contracts/team/workflow.js";
import { own } from "../../contracts/values/json.js";
import { resolveSkill } from "../../engine/registry.js";
import type { Problems } from "../source/problems.js";
import { checkChat } from "./chat.js";
import { findCycle } from "./cycles.js";
import { checkReference, checkReviewers, checkRoleNames } from "./names.js";
import { checkSchedules } from "./schedules.js";
import { TemplateCheck } from "./templates.js";
import { checkWaits } from "./waits.js";

function checkSkillUse(
  manifest: Manifest,
  { skill, role }: Pick<StepSpec, "skill" | "role">,
  problems: Problems,
): void {
  checkRoleNames(manifest, role ? [role] : [], problems.at("role"));
  if (!skill || !checkReference(skill, Object.keys(manifest.skills), problems.at("skill"))) return;
  if (/^[^@]*\*/.test(skill)) problems.at("skill").error("REFERENCE_INVALID", "name one skill");
  const lack = role ? `role ${role} does not serve` : "no role serves";
  if (!resolveSkill(manifest, skill, role)) problems.at("skill").error("GRANT_MISSING", `${lack} ${skill}`);
}

function checkDraft({ steps }: Workflow, name: string, step: StepSpec, problems: Problems): void {
  const draft = step.checks && own(steps, step.checks.draft);
  if (!draft) return;
  const refuse = (message: string): void => problems.at("checks").error("DEFINITION_INVALID", message);
  if (!draft.skill || draft.forEach || draft.if || draft.checks || draft.repeat || draft.unless)
    refuse("a draft is one skill step, with no if, unless, forEach, repeat or checks");
  if (step.forEach || step.if || step.repeat || step.unless)
    refuse("a checking step has no if, unless, forEach or repeat");
  const rival = Object.keys(steps).find(
    (other) => other !== name && steps[other]?.checks?.draft === step.checks?.draft,
  );
  if (rival) refuse(`${rival} checks the same draft. Put several checks in one child workflow.`);
}

function checkFailurePolicy(manifest: Manifest, step: StepSpec, problems: Problems): void {
  const { skill, role, onFailure } = step;
  if (!skill && Object.keys(onFailure).length > 0) problems.error("DEFINITION_INVALID", "is for a skill step");
  if (skill && onFailure.retries && resolveSkill(manifest, skill, role)?.skill.effect === "once") {
    problems.at("retries").error("DEFINITION_INVALID", `${skill} is a once skill, which is never retried`);
  }
}

function checkStep(manifest: Manifest, workflow: Workflow, name: string, step: StepSpec, problems: Problems): void {
  checkSkillUse(manifest, step, problems);
  if (step.compensate) checkSkillUse(manifest, step.compensate, problems.at("compensate"));
  if (step.workflow && !own(manifest.workflows, step.workflow)) {
    problems.at("workflow").error("WORKFLOW_MISSING", `the team has no workflow ${step.workflow}`);
  }
  for (const key of ["role", "minConfidence"] as const) {
    if (!step.skill && step[key] !== undefined) problems.at(key).error("DEFINITION_INVALID", "is for a skill step");
  }
  for (const need of step.needs.filter((other) => !own(workflow.steps, other))) {
    problems.at(step.checks?.draft === need ? "checks" : "needs").error("STEP_UNKNOWN", `there is no step ${need}`);
  }
  if (step.review?.message.includes("${")) {
    const message = "is shown as it is written. Give the reviewer values through the step's `input`";
    problems.at("review", "message").warn("MESSAGE_NOT_EVALUATED", message);
  }
  checkReviewers(manifest, step.review?.reviewers, problems.at("review", "reviewers"));
  checkReviewers(manifest, step.onFailure.reviewers, problems.at("onFailure", "reviewers"));
  checkFailurePolicy(manifest, step, problems.at("onFailure"));
  checkDraft(workflow, name, step, problems);
  checkWaits(workflow, name, step, problems);
}

export function checkWorkflows(manifest: Manifest, problems: Problems): void {
  const { workflows } = manifest;
  const children = (name: string): string[] =>
    Object.values(own(workflows, name)?.steps ?? {}).flatMap((step) => step.workflow ?? []);
  const nesting = findCycle(Object.keys(workflows), children);
  if (nesting) {
    const [outer = "", inner] = nesting;
    const [step = ""] = Object.entries(workflows[outer]?.steps ?? {}).find(([, spec]) => spec.workflow === inner) ?? [];
    problems.at("workflows", outer, "steps", step, "workflow").error("WORKFLOW_CYCLE", nesting.join(" contains "));
  }

  for (const [name, workflow] of Object.entries(workflows)) {
    const ofWorkflow = problems.at("workflows", name);
    for (const [stepName, step] of Object.entries(workflow.steps)) {
      checkStep(manifest, workflow, stepName, step, ofWorkflow.at("steps", stepName));
    }
    const cycle = findCycle(Object.keys(workflow.steps), (step) => own(workflow.steps, step)?.needs ?? []);
    if (cycle) ofWorkflow.at("steps", cycle[0] ?? "").error("STEP_CYCLE", cycle.join(" waits for "));
    checkChat(workflow, ofWorkflow.at("chat"));
    checkSchedules(manifest, name, workflow, ofWorkflow.at("schedule"));
    if (!nesting) new TemplateCheck(manifest, name, workflow).run(ofWorkflow);
  }
}
