import { SYNC_ROLE } from "../../contracts/knowledge/sync.js";
import { skillId } from "../../contracts/skills/contract.js";
import { isBuiltinRole } from "../../contracts/team/builtin.js";
import { type Deployment, type Manifest, type SkillSpec, sourceOfRole } from "../../contracts/team/manifest.js";
import type { Role } from "../../contracts/team/role.js";
import { own } from "../../contracts/values/json.js";
import { coversField } from "../../engine/permissions/scope.js";
import {
  coveringEntry,
  servedVersions,
  skillsCalledBy,
  skillsCoveredBy,
  skillsOfWorkflow,
  splitReference,
} from "../../engine/registry.js";
import { fieldsTagged } from "../../engine/tags.js";
import { CALLER_ROLES, KNOWLEDGE_ROLES } from "../compile/builtin.js";
import { sourceReader } from "../lock/skill-source.js";
import type { Problems } from "../source/problems.js";
import type { TeamCode } from "../source/sources.js";

const REQUIRED_INPUTS_MAX = 3;

/** The skills whose calls a role's scope bears on: its own, its fellow steps, and all that it can set going. */
function skillsTouchedBy(manifest: Manifest, name: string, role: Role): SkillSpec[] {
  const touched = skillsCoveredBy(manifest, role.serves);
  const workflows = Object.keys(manifest.workflows).map((workflow) => skillsOfWorkflow(manifest, workflow));
  const fellows = workflows.filter((steps) => steps.some((step) => step.role === name)).flat();
  const roles = new Set([name]);
  for (const caller of roles) {
    for (const served of skillsCalledBy(manifest, caller)) {
      touched.push(served.skill);
      roles.add(served.role);
    }
  }
  return [...touched, ...fellows.map(({ skill }) => skill)];
}

function fieldsUsedBy(skill: SkillSpec, mode: "read" | "write"): string[] {
  const tagged =
    mode === "read"
      ? [skill.input, skill.output].flatMap((schema) => fieldsTagged(schema, "data"))
      : fieldsTagged(skill.input, "writes");
  return [...(skill.data[mode] ?? []), ...tagged];
}

function adviseOnScopes(manifest: Manifest, name: string, role: Role, problems: Problems): void {
  const viewsOthers = role.sees.length > 0 || role.may.includes("audit") || role.may.includes("review");
  const touched = skillsTouchedBy(manifest, name, role);
  for (const mode of ["read", "write"] as const) {
    const skills = mode === "read" && viewsOthers ? Object.values(manifest.skills) : touched;
    const fields = skills.flatMap((skill) => fieldsUsedBy(skill, mode));
    for (const [position, grant] of role.data[mode].entries()) {
      if (fields.some((field) => coversField([grant], field) || coversField([field], grant))) continue;
      problems.at("data", mode, position).warn("GRANT_UNUSED", `no skill within this role's reach ${mode}s ${grant}`);
    }
    // A permission such as read-originals also works through the knowledge scope.
    const isUsed =
      role.may.length > 0 ||
      touched.some((skill) => skill.knowledge[mode] || fieldsTagged(skill.input, "knowledge").includes(mode));
    if (role.knowledge[mode].length > 0 && !isUsed)
      problems.at("knowledge", mode).warn("GRANT_UNUSED", `no skill within this role's reach ${mode}s knowledge`);
  }
}

/** `source` is that of the role's skills, or undefined where a model or another language's worker chooses the calls. */
function adviseOnCalls(
  manifest: Manifest,
  name: string,
  role: Role,
  source: string | undefined,
  problems: Problems,
): void {
  if (Object.values(manifest.clients).some((client) => client.role === name)) return;
  if (role.serves.length === 0 && role.calls.length > 0)
    problems.at("calls").warn("GRANT_UNUSED", "this role serves no skill, and no declared client has it");
  if (role.serves.length === 0 || source === undefined) return;
  for (const [position, reference] of role.calls.entries()) {
    const stem = splitReference(reference).name.replace(/\*$/, "");
    const isBuiltin = servedVersions(manifest, reference).some((served) => isBuiltinRole(served.role));
    if (source.includes(stem) || (isBuiltin && /\bknowledge\b/.test(source))) continue;
    problems.at("calls", position).warn("GRANT_UNUSED", `no skill of this role names ${reference}`);
  }
}

/** Warnings about what is allowed but unwise. */
export function advise({ manifest, definition, configFile }: TeamCode & Deployment, problems: Problems): void {
  const skills = definition.skills ?? [];
  for (const id of skills.map(skillId)) {
    const required = [own(manifest.skills, id)?.input.required ?? []].flat();
    if (required.length <= REQUIRED_INPUTS_MAX) continue;
    const message = `requires ${required.length} inputs (${required.join(", ")}). Past ${REQUIRED_INPUTS_MAX}, give some defaults or split the skill.`;
    problems.at("skills", id).warn("TOO_MANY_INPUTS", message);
  }
  const sourceOf = configFile ? sourceReader(configFile) : undefined;
  for (const [name, role] of Object.entries(manifest.roles)) {
    if (name === SYNC_ROLE || sourceOfRole(manifest, name)) continue;
    if (isBuiltinRole(name) || own({ ...CALLER_ROLES, ...KNOWLEDGE_ROLES }, name)) continue;
    const served = skills.filter((skill) => coveringEntry(role.serves, skillId(skill)));
    const source =
      sourceOf && served.every(({ run, model }) => run && !model) ? served.flatMap(sourceOf).join("\n") : undefined;
    adviseOnCalls(manifest, name, role, source, problems.at("roles", name));
    adviseOnScopes(manifest, name, role, problems.at("roles", name));
  }
}
