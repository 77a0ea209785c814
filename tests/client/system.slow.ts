import { appendFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createClient } from "../../client/index.js";
import { bureau, startSystem } from "../support/system.js";

let system;
beforeAll(async () => {
  system = await startSystem({ team: "examples/laptop", files: { "bureau-types.d.ts": "// From long ago" } });
});
afterAll(() => system?.stop());

test("a signal reaches its run by id, by key or by labels", async () => {
  const [portal, procurement] = ["portal", "procurement"].map((name) =>
    createClient({ url: system.dev().url, token: system.dev().clients[name].token }),
  );
  const addresses = {
    id: (runId) => runId,
    key: () => ({ key: "key" }),
    labels: () => ({ labels: { way: "labels" } }),
  };
  for (const [way, addressOf] of Object.entries(addresses)) {
    const { runId } = await portal.run("laptop", { employee: way }, { key: way, labels: { way }, waitSeconds: 0 });
    expect(await procurement.signal(addressOf(runId), "delivered", { serial: way })).toMatchObject({ runId });
    expect((await portal.get(runId, { waitSeconds: 60 })).output.serial).toBe(way);
  }
  await expect(procurement.signal(undefined, "delivered")).rejects.toMatchObject({ code: "REQUEST_INVALID" });
});

test("`bureau dev` keeps the types fresh, and writing them restarts no worker", async () => {
  const types = () => readFile(join(system.dir, "bureau-types.d.ts"), "utf8");
  expect(await types()).toContain("employee: string");
  const { pids } = system.dev();
  for (const name of ["first", "second"]) {
    const workflow = `input: { ${name}: number }\nsteps: { nap: { sleep: 1s } }\n`;
    await system.reloadAfter(() => appendFile(join(system.dir, `workflows/${name}.yaml`), workflow));
    expect(await types()).toContain(`${name}: number`);
  }
  expect(system.dev().pids).toEqual(pids);
});

test("a new team starts with fresh types, and `types --check` fails once they are stale", async () => {
  const cwd = join(system.dir, ".fresh");
  await bureau(["init", cwd]);
  expect((await bureau(["types", "--check"], { cwd })).code).toBe(0);
  await appendFile(join(cwd, "workflows/nap.yaml"), "steps: { nap: { sleep: 1s } }\n");
  expect(await bureau(["types", "--check", "--json"], { cwd })).toMatchObject({ code: 1, json: { state: "stale" } });
});
