import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, startSystem } from "../support/system.js";

const TEAMS = "../shared/cases/teams";

async function start(name: string, skip) {
  skip(!existsSync(join(ROOT, TEAMS)), `${TEAMS} is not on this machine`);
  const system = await startSystem({ team: join(TEAMS, name) });
  onTestFinished(system.stop);
  return system;
}

test("cancelling a skill with two calls open leaves its neighbour's charge alone", async ({ skip }) => {
  const system = await start("cancel-with-two-calls", skip);
  const worker = system.dev().pids["worker-sales"];
  const charge = await system.start("sales.charge");
  const quote = await system.start("sales.quote");
  await system.until(quote, ({ steps }) => steps.length === 3);
  await system.http("POST", `/v1/runs/${quote}/cancel`);
  expect((await system.until(quote)).status).toBe("cancelled");
  expect((await system.until(charge, ({ status }) => status !== "running")).status).toBe("succeeded");
  expect(system.dev().pids["worker-sales"]).toBe(worker);
});

test("a Map in an output fails its run, by the field's name", async ({ skip }) => {
  const system = await start("map-in-output", skip);
  expect(await system.run("stock.levels")).toMatchObject({
    status: "failed",
    error: { code: "OUTPUT_INVALID", message: expect.stringContaining("levels: ") },
  });
});
