import type { Manifest } from "../../contracts/team/manifest.js";
import type { StepSpec, Workflow } from "../../contracts/team/workflow.js";
import { own } from "../../contracts/values/json.js";
import { resolveSkill } from "../../engine/registry.js";
import type { Problems, TeamPath } from "../source/problems.js";
import { checkChat } from "./chat.js";
import { findCycle } from "./cycles.js";
import { checkReference, checkReviewers, checkRoleNames } from "./names.js";
import { TemplateCheck } from "./templates.js";

function checkSkillUse(
  manifest: Manifest,
  { skill, role }: Pick<StepSpec, "skill" | "role">,
  path: TeamPath,
  problems: Problems,
): void {
  checkRoleNames(manifest, role ? [role] : [], [...path, "role"], problems);
  if (!skill || !checkReference(skill, Object.keys(manifest.skills), [...path, "skill"], problems)) return;
  if (/^[^@]*\*/.test(skill)) problems.error([...path, "skill"], "REFERENCE_INVALID", "name one skill");
  if (resolveSkill(manifest, skill, role)) return;
  problems.error(
    [...path, "skill"],
    "GRANT_MISSING",
    `${role ? `role ${role} does not serve` : "no role serves"} ${skill}`,
  );
}

function checkDraft({ steps }: Workflow, name: string, step: StepSpec, path: TeamPath, problems: Problems): void {
  const draft = step.checks && own(steps, step.checks.draft);
  if (!draft) return;
  const refuse = (message: string): void => problems.error([...path, "checks"], "DEFINITION_INVALID", message);
  if (!draft.skill || draft.forEach || draft.if || draft.checks)
    refuse("a draft is one skill step, with no if, forEach or checks");
  if (step.forEach || step.if) refuse("a checking step has no if or forEach");
  const rival = Object.keys(steps).find(
    (other) => other !== name && steps[other]?.checks?.draft === step.checks?.draft,
  );
  if (rival) refuse(`${rival} checks the same draft. Put several checks in one child workflow.`);
}

function checkFailurePolicy(manifest: Manifest, step: StepSpec, path: TeamPath, problems: Problems): void {
  const { skill, role, onFailure } = step;
  if (!skill && Object.keys(onFailure).length > 0) problems.error(path, "DEFINITION_INVALID", "is for a skill step");
  if (skill && onFailure.retries && resolveSkill(manifest, skill, role)?.skill.effect === "once") {
    problems.error([...path, "retries"], "DEFINITION_INVALID", `${skill} is a once skill, which is never retried`);
  }
}

function checkStep(
  manifest: Manifest,
  workflow: Workflow,
  name: string,
  step: StepSpec,
  path: TeamPath,
  problems: Problems,
): void {
  checkSkillUse(manifest, step, path, problems);
  if (step.compensate) checkSkillUse(manifest, step.compensate, [...path, "compensate"], problems);
  if (step.workflow && !own(manifest.workflows, step.workflow)) {
    problems.error([...path, "workflow"], "WORKFLOW_MISSING", `the team has no workflow ${step.workflow}`);
  }
  for (const key of ["role", "minConfidence"] as const) {
    if (!step.skill && step[key] !== undefined)
      problems.error([...path, key], "DEFINITION_INVALID", "is for a skill step");
  }
  for (const need of step.needs.filter((other) => !own(workflow.steps, other))) {
    problems.error(
      [...path, step.checks?.draft === need ? "checks" : "needs"],
      "STEP_UNKNOWN",
      `there is no step ${need}`,
    );
  }
  if (step.review?.message.includes("${")) {
    const message = "is shown as it is written. Give the reviewer values through the step's `input`";
    problems.warn([...path, "review", "message"], "MESSAGE_NOT_EVALUATED", message);
  }
  checkReviewers(manifest, step.review?.reviewers, [...path, "review", "reviewers"], problems);
  checkReviewers(manifest, step.onFailure.reviewers, [...path, "onFailure", "reviewers"], problems);
  checkFailurePolicy(manifest, step, [...path, "onFailure"], problems);
  checkDraft(workflow, name, step, path, problems);
}

export function checkWorkflows(manifest: Manifest, problems: Problems): void {
  const { workflows } = manifest;
  const children = (name: string): string[] =>
    Object.values(own(workflows, name)?.steps ?? {}).flatMap((step) => step.workflow ?? []);
  const nesting = findCycle(Object.keys(workflows), children);
  if (nesting) {
    const [outer = "", inner] = nesting;
    const [step = ""] = Object.entries(workflows[outer]?.steps ?? {}).find(([, spec]) => spec.workflow === inner) ?? [];
    problems.error(["workflows", outer, "steps", step, "workflow"], "WORKFLOW_CYCLE", nesting.join(" contains "));
  }

  for (const [name, workflow] of Object.entries(workflows)) {
    const path = ["workflows", name, "steps"];
    for (const [stepName, step] of Object.entries(workflow.steps)) {
      checkStep(manifest, workflow, stepName, step, [...path, stepName], problems);
    }
    const cycle = findCycle(Object.keys(workflow.steps), (step) => own(workflow.steps, step)?.needs ?? []);
    if (cycle) problems.error([...path, cycle[0] ?? ""], "STEP_CYCLE", cycle.join(" waits for "));
    checkChat(name, workflow, problems);
    if (!nesting) new TemplateCheck(manifest, name, workflow, problems).run();
  }
}
