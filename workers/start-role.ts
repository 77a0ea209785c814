import { dirname } from "node:path";
import { codedError } from "../contracts/errors/errors.js";
import { IngestSettings } from "../contracts/knowledge/document.js";
import { type KnowledgeRuntime, KnowledgeSettings } from "../contracts/knowledge/settings.js";
import { skillId } from "../contracts/skills/contract.js";
import { Models } from "../contracts/skills/language-model.js";
import { type BuiltinRole, isBuiltinRole, traitsOf } from "../contracts/team/builtin.js";
import { sourceOfRole } from "../contracts/team/manifest.js";
import type { Role } from "../contracts/team/role.js";
import { secretsFrom } from "../contracts/team/secrets.js";
import type { Skill } from "../contracts/team/skill.js";
import type { TeamDefinition } from "../contracts/team/team.js";
import { own } from "../contracts/values/json.js";
import { isWithinAny } from "../contracts/values/paths.js";
import { contractHashOf } from "../engine/contract-hash.js";
import { coveringEntry } from "../engine/registry.js";
import type { StoreChoice } from "../knowledge/stores/open.js";
import { compileSkills } from "../team/compile/skills.js";
import type { Team } from "../team/load.js";
import { Problems } from "../team/source/problems.js";
import type { TeamCode } from "../team/source/sources.js";
import type { Logger } from "../telemetry/log.js";
import type { RoleOptions, StartedRole } from "./builtin/started-role.js";

export interface RoleSetup {
  name: string;
  role: Role;
  code: TeamCode;
  runtime: KnowledgeRuntime;
  /** Only the variables that the role lists are passed on. */
  environment: Record<string, string | undefined>;
  log: Logger;
}

type BuiltinModule = { start(options: RoleOptions): Promise<StartedRole> };

/** Loaded on demand, so that no process holds a model or a parser that its role does not need. */
const BUILTINS: Record<BuiltinRole, () => Promise<BuiltinModule>> = {
  parser: () => import("./builtin/parser.js"),
  indexer: () => import("./builtin/indexer.js"),
  librarian: () => import("./builtin/librarian.js"),
  composer: () => import("./builtin/composer/composer.js"),
  "answer-validator": () => import("./builtin/validator.js"),
  "language-model": () => import("./builtin/language-model.js"),
};

/** The skills that a role serves, and that have code here. */
export function skillsWithCode({ definition }: TeamCode, role: Role): Skill[] {
  return (definition.skills ?? []).filter((skill) => skill.run && coveringEntry(role.serves, skillId(skill)));
}

/** The roles whose workers this package runs. The others are left to workers in other languages. */
export function rolesRunHere(team: Team): Array<[string, Role]> {
  return Object.entries(team.manifest.roles).filter(
    ([name, role]) => isBuiltinRole(name) || sourceOfRole(team.manifest, name) || skillsWithCode(team, role).length > 0,
  );
}

/** By "name@version". Built-in skills have none, since a new Bureau must finish the runs that an older one began. */
export function contractsOf(role: string, skills: Skill[]): Map<string, string> {
  const specs = isBuiltinRole(role) ? {} : compileSkills(skills, new Problems(() => ({ file: "" })));
  return new Map(Object.values(specs).map((spec) => [spec.id, contractHashOf(spec)]));
}

function checkKnowledge(name: string, role: Role, skill: Skill): void {
  for (const mode of ["read", "write"] as const) {
    const lacking = skill.knowledge?.[mode]?.find((path) => !isWithinAny(path, role.knowledge[mode]));
    if (lacking === undefined) continue;
    const message = `${skillId(skill)} needs to ${mode} ${lacking}, which roles.${name}.knowledge.${mode} lacks.`;
    throw codedError("SCOPE_MISSING", message);
  }
}

function secretsOf({ name, role, environment }: RoleSetup): Record<string, string> {
  return secretsFrom(environment, role, `Role ${name}`);
}

/** The team's own store, unless the system is one that must touch nothing outside itself. */
export function ownStoreOf(
  { store }: TeamDefinition,
  runtime: KnowledgeRuntime,
  environment: RoleSetup["environment"],
): StoreChoice | undefined {
  if (!store || runtime.embeddedOnly) return undefined;
  return { definition: store, secrets: secretsFrom(environment, store, `The store ${store.name}`) };
}

/** Readies what one role's worker runs, or refuses to start. */
export async function startRole(given: RoleSetup): Promise<StartedRole> {
  const { name, role, code, runtime, log } = given;
  const { knowledge, ingest, setup = {} } = code.definition;
  if (isBuiltinRole(name)) {
    const settings = KnowledgeSettings.parse(knowledge || {});
    const held = traitsOf(name).index
      ? { secrets: {}, ownStore: ownStoreOf(code.definition, runtime, given.environment) }
      : { secrets: secretsOf(given) };
    const forModels = { models: Models.parse(code.definition.models), ...held };
    const options = { settings, ingest: IngestSettings.parse(ingest ?? {}), code, runtime, log, ...forModels };
    return (await BUILTINS[name]()).start(options);
  }
  const dir = dirname(code.configFile ?? ".");
  const source = sourceOfRole(code.definition, name);
  if (source) {
    const options = { name: source, definition: code.definition, secrets: secretsOf(given), dir, log };
    return (await import("./builtin/source.js")).start(options);
  }
  const skills = skillsWithCode(code, role);
  if (skills.length === 0)
    throw codedError("NOTHING_TO_SERVE", `This team has code for no skill that role ${name} serves.`);
  for (const skill of skills) checkKnowledge(name, role, skill);
  const secrets = secretsOf(given);
  const deps = await own(setup, name)?.({ secrets, dir, log });
  return { skills, deps };
}
