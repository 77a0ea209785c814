import type { Manifest } from "../../contracts/team/manifest.js";
import type { Policy } from "../../contracts/team/policy.js";
import { own } from "../../contracts/values/json.js";
import { isCelName } from "../../engine/expressions.js";
import { skillsCoveredBy } from "../../engine/registry.js";
import { readsOf } from "../compile/workflows.js";
import type { Problems } from "../source/problems.js";
import { describeMissing, fieldsNamed, lookUp, UNKNOWN, type VariableShape } from "./fields.js";
import { checkReference, checkRoleNames } from "./names.js";

/** A field is known when any of the skills that a reference covers has it. */
function contractShape(manifest: Manifest, references: string[] | undefined, side: "input" | "output"): VariableShape {
  const skills = skillsCoveredBy(manifest, references ?? []);
  const hasReferences = skills.some((skill) => skill[side].$defs);
  return skills.length === 0 || hasReferences ? UNKNOWN : { schema: { anyOf: skills.map((skill) => skill[side]) } };
}

function contextShape(manifest: Manifest, { reads, skills }: Policy): VariableShape {
  const callOf = (name: string): VariableShape => ({
    fields: { input: contractShape(manifest, [name], "input"), output: contractShape(manifest, [name], "output") },
  });
  return {
    fields: {
      ...fieldsNamed("onBehalfOf", "chain", "address", "now", "environment", "region").fields,
      client: fieldsNamed("name", "role", "attributes"),
      skill: fieldsNamed("name", "version"),
      input: contractShape(manifest, skills, "input"),
      recorded: { fields: Object.fromEntries(reads.map((name) => [name, callOf(name)])) },
    },
  };
}

function checkPolicy(manifest: Manifest, policy: Policy, functions: string[], problems: Problems): void {
  const skills = Object.values(manifest.skills);
  for (const reference of policy.skills ?? [])
    checkReference(reference, Object.keys(manifest.skills), problems.at("skills"));
  for (const name of policy.reads.filter((read) => !skills.some((skill) => skill.name === read))) {
    problems.at("reads").error("SKILL_MISSING", `the team has no skill ${name}. Give its name without a version.`);
  }
  for (const name of (policy.workflows ?? []).filter((workflow) => !own(manifest.workflows, workflow))) {
    problems.at("workflows").error("WORKFLOW_MISSING", `the team has no workflow ${name}`);
  }
  checkRoleNames(manifest, policy.roles, problems.at("roles"));

  for (const [position, condition] of policy.require.entries()) {
    const at = problems.at("require", position);
    if (condition.function !== undefined && !functions.includes(condition.function)) {
      at.error("FUNCTION_MISSING", `policies/functions.ts exports no function ${condition.function}`);
    }
    const expression = condition.cel ?? condition.value;
    const reads = expression === undefined ? [] : readsOf({ text: `\${${expression}}`, problems: at });
    for (const read of reads.filter(([name]) => !isCelName(name))) {
      const { missing } = lookUp(contextShape(manifest, policy), read);
      if (missing) at.error("FIELD_UNKNOWN", describeMissing(read, missing));
    }
  }
}

/** A policy that names nothing would guard nothing, so each name must exist. */
export function checkPolicies(manifest: Manifest, functions: string[], problems: Problems): void {
  for (const policy of manifest.policies)
    checkPolicy(manifest, policy, functions, problems.at("policies", policy.name));
}
