import { IngestSettings } from "../../contracts/knowledge/document.js";
import { versionsOf } from "../../contracts/knowledge/format.js";
import { KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import { skillId } from "../../contracts/skills/contract.js";
import { MODEL_ROLE } from "../../contracts/skills/language-model.js";
import type { ContractTerms, Lock, Pins } from "../../contracts/team/lock.js";
import type { Skill } from "../../contracts/team/skill.js";
import type { TeamDefinition } from "../../contracts/team/team.js";
import { hashOf, isRecord, own } from "../../contracts/values/json.js";
import { allFormats } from "../../ingest/formats/formats.js";
import { type EncoderTask, pinOf } from "../../knowledge/encoders/weights/spec.js";
import { compileSkills } from "../compile/skills.js";
import { Problems } from "../source/problems.js";

/** The lock's entries for these skills, as their source stands now. */
export async function pinSkills(skills: readonly Skill[], configFile: string | undefined): Promise<Lock["skills"]> {
  const hasCode = configFile && skills.some(({ run }) => run);
  const sourceOf = hasCode ? (await import("./skill-source.js")).sourceReader(configFile) : undefined;
  const specs = compileSkills(skills, new Problems(() => ({ file: configFile ?? "" })));
  const entries = skills.flatMap((skill) => {
    const spec = own(specs, skillId(skill));
    if (!spec) return [];
    const { effect, knowledge, data, input, output } = spec;
    const terms: ContractTerms = { effect, knowledge, data, input, output };
    const code = skill.run && sourceOf ? hashOf(sourceOf(skill)) : null;
    return [[spec.id, { contract: hashOf(terms), code, terms }]];
  });
  return Object.fromEntries(entries);
}

type EncoderChoice = string | { model: string; revision?: string } | false | null;

function pinEncoders(knowledge: KnowledgeSettings, ingest: IngestSettings): Pins["models"] {
  const uses: Array<[string, EncoderTask, EncoderChoice]> = [
    ["embedding", "embedding", knowledge.embedding],
    ["reranker", "reranking", knowledge.reranker],
    ["names", "token-classification", ingest.nerModel],
  ];
  const models = uses.flatMap(([use, task, choice]) => {
    if (!choice) return [];
    const spec = isRecord(choice) ? choice : { model: choice };
    return [[use, `${spec.model}@${pinOf({ ...spec, task }).revision}`]];
  });
  return Object.fromEntries(models);
}

/** The parsers and models that this copy of Bureau runs for a team. Endpoints differ by site, and are left out. */
export function pinBuiltins({
  knowledge = {},
  ingest = {},
  models = {},
  formats,
}: TeamDefinition): Omit<Pins, "skills"> {
  const remote = Object.fromEntries(
    Object.entries(models).map(([name, { model }]) => [`${MODEL_ROLE}.${name}`, model]),
  );
  if (!knowledge) return { parsers: {}, models: remote };
  const local = pinEncoders(KnowledgeSettings.parse(knowledge), IngestSettings.parse(ingest));
  return { parsers: versionsOf(allFormats(formats)), models: { ...local, ...remote } };
}

/** What workers must match: the lock, and for a version that it lacks, the code that was deployed. */
export async function pinsInForce(lock: Lock, skills: readonly Skill[], configFile: string | undefined): Promise<Pins> {
  const unlocked = skills.filter((skill) => !own(lock.skills, skillId(skill)));
  const pinned = { ...lock.skills, ...(await pinSkills(unlocked, configFile)) };
  const entries = Object.entries(pinned).map(([id, { contract, code }]) => [id, { contract, code }]);
  return { skills: Object.fromEntries(entries), parsers: lock.parsers, models: lock.models };
}
