import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { stringify } from "yaml";
import { codedError, messageOf } from "../../contracts/errors/errors.js";
import type { RunView } from "../../contracts/runtime/views.js";
import { isRecord } from "../../contracts/values/json.js";
import { findSourceFiles } from "../../ingest/source-files.js";
import { importTeamModule } from "../../team/source/modules.js";
import { type GoldenSet, goldenDirOf, loadGoldenSet } from "../../testkit/golden/cases.js";
import { FAILURE_KINDS } from "../../testkit/golden/evidence.js";
import { junitOf } from "../../testkit/golden/junit.js";
import { keepPageImages } from "../../testkit/golden/page-images.js";
import { type CaseResult, environmentOf, type GoldenSystem, runCases } from "../../testkit/golden/runner.js";
import { clientNamed, connect } from "../base/connection.js";
import { describeFailure, print, progress } from "../base/output.js";
import { configFileOf, goldenFolderOf } from "../base/team-folder.js";
import { ingestFiles } from "../knowledge/ingest-files.js";
import { syncOne } from "../knowledge/sources.js";
import { withThrowawaySystem } from "../ops/local/local-system.js";

export interface GoldenOptions {
  config?: string;
  only?: string;
  out?: string;
  junit?: string;
  keywordsOnly?: boolean;
}

/** What a set's `setup.ts` may return. */
interface Surroundings {
  env?: Record<string, string>;
  stop?(): unknown;
}

async function setUp({ dir }: GoldenSet, outDir: string): Promise<Surroundings> {
  const file = join(dir, "setup.ts");
  const start = existsSync(file) ? (await importTeamModule(file)).default : undefined;
  return (typeof start === "function" && (await start({ dir: dirname(dir), outDir }))) || {};
}

async function ingestDocuments(
  { dev, outDir }: GoldenSystem,
  { dir, documents, pinnedAnswers }: GoldenSet,
): Promise<void> {
  const admin = clientNamed(dev, "admin");
  const rules = await admin.call("documents.formats", {});
  const ingested = [];
  for (const { from, to, trust } of documents) {
    ingested.push(
      ...(await ingestFiles(admin, await findSourceFiles([resolve(dir, from)], to, undefined, rules), trust)),
    );
  }
  await writeFile(join(outDir, "documents.json"), JSON.stringify(ingested, null, 2));
  for (const { file, path, warnings = [], error } of ingested) {
    if (error) throw codedError("GOLDEN_DOCUMENT_FAILED", `${file} was not ingested. ${describeFailure(error)}`);
    await keepPageImages(file, path, warnings, outDir);
  }
  for (const { name } of (await admin.call("sources.list", {})).sources) {
    const { report } = await syncOne(admin, name);
    if (report?.ok) continue;
    const why = report?.error ? describeFailure(report.error) : (report?.failed[0]?.reason ?? "");
    throw codedError("GOLDEN_DOCUMENT_FAILED", `Source ${name} was not synced. ${why}`);
  }
  for (const pinned of pinnedAnswers)
    await admin.call("answers.pin", pinned).catch((error: unknown) => {
      throw codedError(
        "GOLDEN_DOCUMENT_FAILED",
        `The answer to "${pinned.question}" was not pinned. ${messageOf(error)}`,
      );
    });
}

function describe(results: CaseResult[], outDir: string): string {
  const failed = results.filter(({ passed }) => !passed);
  const failures = failed.map(({ name, file, line, kind, problems, evidence }) =>
    [`FAILED (${kind}) ${name}  ${file}:${line}`, ...problems, relative(".", evidence)].join("\n  "),
  );
  const summary = `${results.length - failed.length} passed, ${failed.length} failed. Each step's state is in ${relative(".", outDir)}.`;
  return [...failures, summary].join("\n\n");
}

export async function evaluateGoldenSet(options: GoldenOptions, command: Command): Promise<void> {
  const config = await configFileOf(options);
  const set = await loadGoldenSet(goldenDirOf(config));
  const cases = set.cases.filter(({ suite, name }) => `${suite} ${name}`.includes(options.only ?? ""));
  if (!cases[0]) throw codedError("GOLDEN_SET_EMPTY", `No case's suite or name holds "${options.only}".`);
  const outDir = resolve(options.out ?? join(dirname(config), ".bureau", "golden"));
  for (const folder of ["cases", "pages"]) await rm(join(outDir, folder), { recursive: true, force: true });
  await mkdir(outDir, { recursive: true });

  const results: CaseResult[] = [];
  const surroundings = await setUp(set, outDir);
  try {
    const variables = { ...surroundings.env, ...environmentOf(cases[0]) };
    await withThrowawaySystem(
      { config, keywordsOnly: options.keywordsOnly, variables },
      async (system, dev, dataDir) => {
        const bench = { system, dev, dataDir, outDir };
        await ingestDocuments(bench, set);
        for await (const result of runCases(bench, cases, { ...process.env, ...surroundings.env })) {
          progress(`Played ${results.push(result)} of ${cases.length}`, results.length === cases.length);
        }
      },
    );
  } finally {
    await surroundings.stop?.();
  }
  const junit = resolve(options.junit ?? join(outDir, "junit.xml"));
  await mkdir(dirname(junit), { recursive: true });
  await writeFile(junit, junitOf(results));
  const failed = results.filter(({ passed }) => !passed).length;
  const kinds = Object.fromEntries(
    FAILURE_KINDS.map((kind) => [kind, results.filter((result) => result.kind === kind).length]),
  );
  print(command, { ok: failed === 0, passed: results.length - failed, failed, kinds, junit, cases: results }, () =>
    describe(results, outDir),
  );
}

/** Only a person knows the right answer, so the case starts by expecting anything but the poor one. */
function expectationAfter({ output }: RunView): object {
  if (output === undefined) return { status: "succeeded" };
  // An answer's other fields, such as its search mode, may differ while its text stays as poor.
  const poor = isRecord(output) && typeof output.answer === "string" ? { answer: output.answer } : { $equals: output };
  return { status: "succeeded", output: { $not: poor } };
}

export async function addGoldenCase(
  runId: string,
  options: { config?: string; name?: string },
  command: Command,
): Promise<void> {
  const dir = await goldenFolderOf(options);
  const run = await connect(command).call("runs.get", { runId });
  const { workflow, input, client, onBehalfOf, startedAt } = run;
  const name = options.name ?? `${workflow} no longer answers as run ${runId.slice(0, 8)} did`;
  const golden = { name, run: workflow, input, as: client, onBehalfOf, now: startedAt, expect: expectationAfter(run) };
  const file = join(dir, `run-${run.runId.slice(0, 12)}.yaml`);
  if (existsSync(file)) throw codedError("CASE_EXISTS", `${relative(".", file)} already holds this run.`);
  await mkdir(dir, { recursive: true });
  await writeFile(file, `# Replace the expectation with the right answer.\n${stringify({ cases: [golden] })}`);
  print(
    command,
    { ok: true, file },
    () => `Wrote ${relative(".", file)}. Read it for personal data before you commit it.`,
  );
}
