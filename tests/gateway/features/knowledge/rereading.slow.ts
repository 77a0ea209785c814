import { expect, test } from "vitest";
import { documentOf } from "../../../knowledge/office.js";
import { eventually, startSystem } from "../../../support/system.js";
import { command, countRuns, inStore, page, sourcesFound } from "./office.js";

test("documents that an older parser read move to the tree by themselves, once", async ({ onTestFinished }) => {
  const system = await startSystem({
    files: { "bureau.config.ts": 'export default { name: "upgraded", patrol: { every: false } };' },
  });
  onTestFinished(() => system.stop());
  const store = async (body: string) => (await system.http("POST", "/v1/files", { body })).body;
  const keeping = async (path: string) => (await system.http("GET", `/v1/documents/keeping?path=${path}`)).body.keeping;
  const call = async (skill: string, input: object) => (await system.run(`knowledge.${skill}@1`, input)).output;
  /** Stands in for an earlier release, whose chunks list no nodes. */
  const storeOld = async (path: string, file: string, texts: string[], trust = "internal") => {
    const parsed = await store(JSON.stringify({ ...documentOf(path, texts), parser: "markdown@1.0.0" }));
    return (await call("index", { path, original: await store(file), parsed, trust })).version;
  };

  await system.http("POST", "/v1/roles/parser/pause", { body: { reason: "Not upgraded yet" } });
  const keys = "For lost keys call 13812345678.";
  const version = await storeOld("/desk.md", page("Desk", `Come in.\n\n## Keys\n\n${keys}`), [keys], "crawled");
  await call("update", { path: "/desk.md", action: "correct", dates: { issued: "2020-02-02" } });
  await storeOld("/old.md", page("Old", "Fax the form."), ["Fax the form."]);
  await call("update", { path: "/old.md", action: "deprecate" });
  await storeOld("/new.md", page("New", "Scan the form."), ["Scan the form."], "uploaded");
  await storeOld("/broken.md", " ", ["The kayak is blue."]);
  const cited = await system.run("knowledge.get@1", { chunkIds: [`${version}-0`] });
  await system.addGateway();
  await system.http("POST", "/v1/roles/parser/resume", { body: {} });

  for (const path of ["/desk.md", "/old.md", "/new.md"])
    await eventually(async () => (await keeping(path)).parser !== "markdown@1.0.0");
  await eventually(async () => (await system.http("GET", "/v1/runs?workflow=ingest&status=failed")).body.runs.length);
  const { documents } = await call("list", { states: ["active", "deprecated", "awaiting_confirmation"] });
  expect(documents.map(({ source, state, trust, dates }) => [source, state, trust, dates.issued])).toEqual([
    ["/broken.md", "active", "internal", null],
    ["/desk.md", "active", "crawled", "2020-02-02"],
    ["/new.md", "awaiting_confirmation", "uploaded", null],
    ["/old.md", "deprecated", "internal", null],
  ]);
  expect(await sourcesFound(system, "kayak")).toEqual(["/broken.md"]);
  expect((await call("get", { chunkIds: [`${version}-0`] })).chunks).toMatchObject([
    {
      chunkId: `${version}-0`,
      text: "For lost keys call [PHONE].",
      nodes: [{ heading: "Keys" }, { kind: "paragraph" }],
    },
  ]);

  // A restarted gateway meets the broken file again before it meets the next one.
  await system.halt();
  await system.launch();
  await storeOld("/later.md", page("Later", "Sign the form."), ["Sign the form."]);
  await eventually(async () => (await keeping("/later.md")).parser !== "markdown@1.0.0");
  await system.indexed();
  expect(await countRuns(system, "ingest")).toBe(5);

  await eventually(
    async () => (await system.http("GET", "/v1/runs?workflow=ingest&status=running")).body.runs.length === 0,
  );
  expect((await command(system, "documents", "erase", "/desk.md", "--json")).json).toMatchObject({ ok: true });
  expect((await call("get", { chunkIds: [`${version}-0`] })).chunks).toEqual([]);
  expect(JSON.stringify((await system.http("GET", `/v1/runs/${cited.runId}/events`)).body)).not.toContain("lost keys");
  expect(JSON.stringify(inStore(system, "SELECT chunk FROM chunks"))).not.toContain("lost keys");
}, 300_000);
