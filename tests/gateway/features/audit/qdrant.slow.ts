import { expect, onTestFinished, test } from "vitest";
import { clientOf } from "../../../audit/records.js";
import { describeQdrant } from "../../../knowledge/stores/stores.js";
import { filesHolding, secret } from "../../../support/disk.js";
import { startSystem } from "../../../support/system.js";

describeQdrant((fresh) => {
  test("a document's erasure is not ok until the collections that held it have been made anew", async () => {
    const { settings, runtime, folder } = fresh();
    const config = `import { defineTeam } from "bureau";
      export default defineTeam({ name: "lockers", knowledge: ${JSON.stringify(settings)} });`;
    const env = { QDRANT_URL: runtime.qdrantUrl, QDRANT_API_KEY: runtime.qdrantApiKey };
    const system = await startSystem({ files: { "bureau.config.ts": config }, env });
    onTestFinished(() => system.stop());
    const put = async (path: string, text: string) =>
      system.run("ingest", { path, file: await clientOf(system, "admin").call("files.put", Buffer.from(text)) });
    const erase = async () => (await system.cli("documents", "erase", "/lockers.md")).json;
    const answer = async () => (await system.run("ask", { question: "When does the canteen open?" })).output.answer;
    const code = secret();
    await put("/lockers.md", `# Lockers\n\nThe locker room's door code is ${code}.\n`);
    await put("/canteen.md", "# Canteen\n\nThe canteen opens at noon.\n");

    const collection = `${settings.collection}_chunks_1`;
    const notYet = { ok: false, unfinished: [expect.stringContaining(collection)] };
    const first = await erase();
    if (folder) expect(filesHolding(code, folder)).not.toEqual([]);
    expect([first, await erase()]).toMatchObject([notYet, notYet]);
    expect(await answer()).toContain("noon");

    const headers = runtime.qdrantApiKey ? { "api-key": runtime.qdrantApiKey } : {};
    await fetch(`${runtime.qdrantUrl.replace(/\/$/, "")}/collections/${collection}`, { method: "DELETE", headers });
    expect((await system.cli("reindex", "--all")).code).toBe(0);
    expect(await erase()).toMatchObject({ ok: true });
    for (const dir of [folder ?? [], system.dataDir].flat()) expect(filesHolding(code, dir)).toEqual([]);
    expect(await answer()).toContain("noon");
  });
});
