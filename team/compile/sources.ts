import { z } from "zod";
import {
  type SourceSpec,
  SYNC_CLIENT,
  SYNC_ROLE,
  SyncInput,
  sourceNames,
  sourceSync,
} from "../../contracts/knowledge/sync.js";
import { hasKnowledge, keepsSource, type Manifest } from "../../contracts/team/manifest.js";
import { Role } from "../../contracts/team/role.js";
import { ScheduleSpec } from "../../contracts/team/schedule.js";
import type { Source } from "../../contracts/team/source.js";
import type { WorkflowDefinition } from "../../contracts/team/team.js";
import type { Workflow } from "../../contracts/team/workflow.js";
import { hashOf, own } from "../../contracts/values/json.js";
import { isWithin } from "../../contracts/values/paths.js";
import { foldersOf, SOURCE_KINDS, schemaOfSource } from "../../sources/builtin.js";
import { parseAt } from "../source/parse.js";
import type { Problems } from "../source/problems.js";
import { compileSkills } from "./skills.js";
import { compileWorkflow } from "./workflows.js";

const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };

/** Short enough for the names that are made from it. */
const SourceName = z.string().regex(/^[a-z][a-z0-9-]{0,31}$/, "use at most 32 lower-case letters, digits and hyphens");

interface Written {
  sources: Record<string, unknown>;
  pin: Record<string, string>;
}

function roleOf(name: string, source: Source): Role {
  const { network = [], secrets, optionalSecrets } = source;
  return Role.parse({
    description: `Syncs source ${name}`,
    serves: [`${sourceNames.skill(name)}@1`],
    calls: ["document.parse@1", "knowledge.index@1", "knowledge.delete@1"],
    knowledge: { write: foldersOf(source) },
    ...{ network: network.length > 0 ? network : "none", secrets, optionalSecrets },
    concurrency: 1,
    onFailure: { then: "fail" },
  });
}

/** A review shows paths, so it is for those who keep the folders. */
function reviewersOf({ roles }: Manifest, folders: string[]): string[] {
  const keeps = (role: Role): boolean => role.may.includes("review") && keepsSource(role, { folders });
  return Object.entries(roles).flatMap(([name, role]) => (keeps(role) ? name : []));
}

function workflowsOf(name: string, reviewers: string[]): Record<string, WorkflowDefinition> {
  const step = { role: sourceNames.role(name), skill: `${sourceNames.skill(name)}@1` };
  const message = `Source ${name} lists far fewer documents than before. Delete those that it no longer lists?`;
  const shown = { missing: "${input.count}", of: "${input.of}" };
  return {
    [sourceNames.workflow(name)]: {
      description: `Syncs source ${name}`,
      input: SyncInput,
      concurrency: { key: name },
      steps: { sync: { ...step, input: "${input}" } },
      output: "${steps.sync}",
    },
    [sourceNames.deletions(name)]: {
      description: `Asks whether to delete what source ${name} no longer lists`,
      input: { count: "integer", of: "integer", digest: "string", sample: "array" },
      steps: {
        agree:
          reviewers.length > 0
            ? { review: { message, reviewers }, input: { ...shown, suchAs: "${input.sample}" } }
            : { review: { message }, input: shown },
        sync: { ...step, needs: ["agree"], input: { agreed: "${input.digest}" } },
      },
      output: "${steps.sync}",
    },
  };
}

function scheduleOf(everyMs: number): ScheduleSpec {
  const [unit, unitMs] = Object.entries(UNITS).find(([, each]) => everyMs % each === 0) ?? ["ms", 1];
  const cron = `@every ${everyMs / unitMs}${unit}`;
  return { ...ScheduleSpec.parse({ cron, as: SYNC_ROLE }), as: SYNC_CLIENT };
}

function sourceOf(name: string, { sources, pin }: Written, manifest: Manifest, problems: Problems): Source | undefined {
  const schema = schemaOfSource(sources[name]);
  const kinds = Object.keys(SOURCE_KINDS).slice(0, -1).join(", ");
  if (!schema) problems.error("DEFINITION_INVALID", `give it one of ${kinds}, or make it with defineSource`);
  if (!hasKnowledge(manifest))
    problems.error("KNOWLEDGE_NOT_FOUND", "needs the knowledge base, which this team turns off");
  const source = schema && parseAt(SourceName, name, problems) ? parseAt(schema, sources[name], problems) : undefined;
  const folders = source ? foldersOf(source) : [];
  if (folders.some((folder) => folder.includes("*")))
    return void problems.at("to").error("DEFINITION_INVALID", "name a folder, without a pattern");
  const pinned = Object.keys(pin).find((path) =>
    folders.some((folder) => isWithin(path, folder) || isWithin(folder, path)),
  );
  if (pinned)
    problems
      .at("to")
      .error("PATH_TAKEN", `the lock pins ${pinned}, so the patrol would undo what this source brings there`);
  return source;
}

/** Gives each source a role, a skill, and the two workflows that run it. */
export function withSources(manifest: Manifest, written: Written, problems: Problems): Manifest {
  if (Object.keys(written.sources).length === 0) return manifest;
  const [skills, roles, workflows] = [{ ...manifest.skills }, { ...manifest.roles }, { ...manifest.workflows }];
  const sources: Record<string, SourceSpec> = {};
  for (const name of Object.keys(written.sources)) {
    const here = problems.at("sources", name);
    const add = <Part>(parts: Record<string, Part>, key: string, part: Part): void => {
      if (own(parts, key)) here.error("NAME_TAKEN", `needs the name ${key}, which the team uses already`);
      parts[key] = part;
    };
    const source = sourceOf(name, written, manifest, here);
    if (!source) continue;
    const { description = name, trust = "internal", every = UNITS.h } = source;
    const folders = foldersOf(source);
    const settings = hashOf(JSON.stringify(written.sources[name])).slice(0, 16);
    sources[name] = { description, folders, trust, everyMs: every || undefined, settings };
    add(roles, sourceNames.role(name), roleOf(name, source));
    for (const [id, skill] of Object.entries(compileSkills([sourceSync(name, folders)], here))) add(skills, id, skill);
    for (const [key, workflow] of Object.entries(workflowsOf(name, reviewersOf(manifest, folders)))) {
      const schedule = every && key === sourceNames.workflow(name) ? scheduleOf(every) : undefined;
      add(workflows, key, { ...(compileWorkflow(workflow, here) as Workflow), schedule });
    }
  }
  if (own(roles, SYNC_ROLE))
    problems.at("roles", SYNC_ROLE).error("NAME_TAKEN", "is a built-in role. Choose another name.");
  roles[SYNC_ROLE] = Role.parse({
    description: "The gateways' own syncs",
    calls: Object.keys(sources).flatMap((name) => [sourceNames.workflow(name), sourceNames.deletions(name)]),
    knowledge: { write: [...new Set(Object.values(sources).flatMap(({ folders }) => folders))] },
  });
  return { ...manifest, skills, roles, workflows, sources };
}
