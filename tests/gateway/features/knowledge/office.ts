import { join } from "node:path";
import { Command } from "commander";
import Database from "libsql";
import { vi } from "vitest";
import { registerDocuments as documents } from "../../../../cli/knowledge/documents.js";
import { registerIngest as ingest } from "../../../../cli/knowledge/ingest.js";
import { registerPatrol as patrol } from "../../../../cli/knowledge/patrol.js";
import { registerRate as rate } from "../../../../cli/knowledge/rate.js";
import { registerReindex as reindex } from "../../../../cli/knowledge/reindex.js";
import { registerReport as report } from "../../../../cli/knowledge/report.js";
import type { TestSystem } from "../../../support/system.js";

/** Runs a command against the system from this process, which saves starting Node for each. A refusal throws. */
export async function command(system: TestSystem, ...args: string[]) {
  const program = new Command().option("--json").option("--data <dir>").option("--as <client>").exitOverride();
  for (const register of [documents, ingest, patrol, rate, reindex, report]) register(program);
  const home = process.cwd();
  const spies = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockReturnValue(true));
  try {
    process.chdir(system.dir);
    await program.parseAsync([...args, "--data", system.dataDir], { from: "user" });
    const [stdout, stderr] = spies.map(({ mock }) => mock.calls.map(([text]) => text).join(""));
    return { code: process.exitCode ?? 0, stdout, stderr, json: args.includes("--json") && JSON.parse(stdout) };
  } finally {
    for (const spy of spies) spy.mockRestore();
    process.exitCode = undefined;
    process.chdir(home);
  }
}

export function page(title: string, text: string) {
  return `# ${title}\n\n${text}\n`;
}

/** Runs SQL on the embedded store, behind the system's back. */
export function inStore(system: TestSystem, sql: string, ...values: unknown[]) {
  const db = new Database(join(system.dataDir, "knowledge", "knowledge-1.db"));
  try {
    db.exec("PRAGMA busy_timeout = 30000");
    const statement = db.prepare(sql);
    return sql.startsWith("SELECT") ? statement.all(values) : [statement.run(values)];
  } finally {
    db.close();
  }
}

export async function sourcesFound(system: TestSystem, query: string) {
  const { output } = await system.run("knowledge.search@1", { query });
  return [...new Set(output.results.map(({ source }) => source))];
}

export function statuses({ json }) {
  return Object.fromEntries(json.documents.map(({ path, status, error }) => [path, error?.code ?? status]));
}

export async function countRuns(system: TestSystem, workflow: string) {
  return (await system.http("GET", `/v1/runs?workflow=${workflow}&limit=1000`)).body.runs.length;
}
