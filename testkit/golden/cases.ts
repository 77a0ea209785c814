import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { PinRequest } from "../../contracts/api/pinned-answers.js";
import { codedError } from "../../contracts/errors/errors.js";
import { Trust } from "../../contracts/knowledge/catalog.js";
import { Labels, OnBehalfOf, ReviewDecision } from "../../contracts/runtime/submission.js";
import { KnowledgePath } from "../../contracts/values/paths.js";
import { Name } from "../../contracts/values/primitives.js";
import { readYamlFolder, type YamlFile } from "../../team/source/files.js";
import { parseAt } from "../../team/source/parse.js";
import { Problems, teamError } from "../../team/source/problems.js";
import { unknownMatchers } from "./mismatches.js";

/** A bare day means noon UTC, which is that day in nearly every zone. */
const Now = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], 'use a day, or a time such as "2025-06-30T09:00:00+08:00"')
  .transform((text) => (text.includes("T") ? text : `${text}T12:00:00Z`));

const Variables = z.record(z.string(), z.coerce.string());

const Review = z.union([ReviewDecision.shape.action.transform((action) => ({ action })), ReviewDecision]);

const Case = z
  .strictObject({
    name: z.string().min(1),
    run: z.string().optional(),
    input: z.unknown().default({}),
    /** One message, or the turns of one session. */
    chat: z.union([z.string().transform((message) => [message]), z.array(z.string()).min(1)]).optional(),
    as: Name.default("admin"),
    onBehalfOf: OnBehalfOf.optional(),
    labels: Labels.optional(),
    now: Now.optional(),
    env: Variables.default({}),
    /** How `reviewer` decides each review that comes up, in order. */
    reviews: z.array(Review).default([]),
    reviewer: Name.default("reviewer"),
    expect: z
      .record(z.string(), z.unknown())
      .refine((expected) => Object.keys(expected).length > 0, "expect something"),
  })
  .refine(({ run, chat }) => (run === undefined) !== (chat === undefined), "give a case either run or chat");

export type GoldenCase = z.infer<typeof Case> & { file: string; line?: number; suite: string; dir: string };

const Documents = z.strictObject({
  from: z.string(),
  to: KnowledgePath.default("/"),
  trust: Trust.default("internal"),
});
export type GoldenDocuments = z.infer<typeof Documents>;

export const Suite = z.strictObject({
  now: Now.optional(),
  env: Variables.default({}),
  documents: z.array(Documents).default([]),
  pinnedAnswers: z.array(PinRequest).default([]),
  cases: z.array(Case).default([]),
});

const SHARED = "settings";

export interface GoldenSet {
  dir: string;
  documents: GoldenDocuments[];
  pinnedAnswers: Array<z.infer<typeof PinRequest>>;
  cases: GoldenCase[];
}

export function goldenDirOf(configFile: string): string {
  return join(dirname(configFile), "golden");
}

function parseSuite(file: YamlFile): z.infer<typeof Suite> {
  const problems = new Problems(file.placeOf);
  const suite = parseAt(Suite, Array.isArray(file.value) ? { cases: file.value } : (file.value ?? {}), problems);
  for (const [position, { expect }] of (suite?.cases ?? []).entries()) {
    for (const word of unknownMatchers(expect))
      problems.at("cases", position, "expect").error("DEFINITION_INVALID", `${word} is not a matcher`);
  }
  if (!suite || problems.hasErrors) throw teamError(problems.found);
  return suite;
}

/** Every YAML file in the folder is a suite. What `settings.yaml` says holds for all. */
export async function loadGoldenSet(dir: string): Promise<GoldenSet> {
  const suites = (await readYamlFolder(dir)).map((file) => ({ file, ...parseSuite(file) }));
  const shared = suites.find(({ file }) => file.name === SHARED);
  const cases = suites.flatMap(({ file, now, env, cases: written }) =>
    written.map((each, position) => ({
      ...each,
      now: each.now ?? now ?? shared?.now,
      env: { ...shared?.env, ...env, ...each.env },
      ...file.placeOf(Array.isArray(file.value) ? [position] : ["cases", position]),
      suite: file.name,
      dir,
    })),
  );
  if (cases.length === 0)
    throw codedError("GOLDEN_SET_EMPTY", `There is no case in ${basename(dirname(dir))}/golden/*.yaml.`);
  const undated = cases.find(({ now }) => !now)?.name;
  if (undated)
    throw codedError("GOLDEN_SET_UNDATED", `"${undated}" has no fixed date. Set \`now\` in golden/${SHARED}.yaml.`);
  const [documents, pinnedAnswers] = [
    suites.flatMap((suite) => suite.documents),
    suites.flatMap((suite) => suite.pinnedAnswers),
  ];
  return { dir, documents, pinnedAnswers, cases };
}
