import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { examplesIn } from "../../support/doc-examples.js";
import { bureau, eventually, ROOT, startSystem, writeFiles } from "../../support/system.js";
import { scratchFolder } from "../office.js";

const config = (store = "") => `import { defineTeam } from "bureau";
import { folderStore } from "./stores/folder.ts";
export default defineTeam({ name: "office", patrol: { every: false }, ${store} });`;

async function scratch() {
  const dir = await scratchFolder();
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

test("a running team moves to its own store, which is filled with no command, answers, and is erased", async () => {
  const CHUNKS_DIR = await scratch();
  const stored = () =>
    readdirSync(join(CHUNKS_DIR, "bureau")).map((file) => readFileSync(join(CHUNKS_DIR, "bureau", file)));
  const files = {
    ...examplesIn("extending.md"),
    "bureau.config.ts": config(),
    "docs/leave.md": "# Annual leave\n\nStaff get 25 days of annual leave each year.\n",
    "set/corpus.jsonl": '{"_id":"a","text":"refunds take a week"}\n{"_id":"b","text":"parking is free"}\n',
    "set/queries.jsonl": '{"_id":"q","text":"parking"}\n',
    "set/qrels.tsv": "query-id\tcorpus-id\tscore\nq\tb\t1\n",
  };
  const system = await startSystem({ files, env: { CHUNKS_DIR } });
  onTestFinished(() => system.stop());
  expect((await system.cli("ingest", "docs")).code).toBe(0);

  await system.reloadAfter(() => writeFiles(system.dir, { "bureau.config.ts": config("store: folderStore") }));
  await eventually(async () => (await system.http("GET", "/ready")).body.search?.store === "folder");
  const ask = async () => (await system.run("ask", { question: "How many days of annual leave do staff get?" })).output;
  expect((await ask()).notice).toMatch(/1 document is not in the store/);
  await eventually(async () => (await ask())?.citations.length > 0);
  expect(stored().join()).toContain("25 days");
  expect((await system.cli("patrol")).json.ok).toBe(true);

  expect((await system.cli("doctor")).stdout).toContain("folder answers");
  expect((await bureau(["doctor"], { cwd: system.dir })).stdout).toContain("The store folder needs CHUNKS_DIR");
  const env = { CHUNKS_DIR, BUREAU_CACHE_DIR: await scratch() };
  const measured = await bureau(["eval", "retrieval", "set", "--keywords-only", "--json"], { cwd: system.dir, env });
  expect(measured.json.stages.final.top1).toBe(1);
  expect(readdirSync(CHUNKS_DIR)).toEqual(["bureau", expect.stringMatching(/^evaluation-/)]);

  expect((await system.cli("documents", "erase", "/leave.md")).json.unfinished).toEqual([]);
  expect(stored()).toEqual([]);
});

test("the suite runs under node:test, as the docs show it", async () => {
  const dir = await scratch();
  await writeFiles(dir, examplesIn("extending.md"));
  await mkdir(join(dir, "node_modules"));
  await symlink(ROOT, join(dir, "node_modules/bureau"));
  const args = [join(ROOT, "node_modules/jiti/lib/jiti-cli.mjs"), "folder.test.ts"];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: dir, env: { CHUNKS_DIR: dir } });
  expect(stdout).toMatch(/pass [1-9]\d\n. fail 0/);
});
