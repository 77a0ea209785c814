import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, writeFiles } from "../support/system.js";
import { startTeam, type Team } from "./team.js";

const ACK_WAIT_MS = 2000;
const heard: string[] = [];
const outside = createServer((request, response) => {
  const pieces: Buffer[] = [];
  request.on("data", (piece) => pieces.push(piece));
  request.on("end", () => response.end(String(heard.push(`${request.url} ${Buffer.concat(pieces)}`.trim()))));
});
outside.keepAliveTimeout = 60_000;
const urlOf = (path: string) => `http://127.0.0.1:${(outside.address() as AddressInfo).port}${path}`;

let team: Team;
beforeAll(async () => {
  await once(outside.listen(0, "127.0.0.1"), "listening");
  const alerts = { channels: { ops: { type: "webhook", urlEnv: "OPS_HOOK" } } };
  team = await startTeam({ broker: { ackWait: ACK_WAIT_MS }, alerts }, { OPS_HOOK: urlOf("/alert") });
  await team.addWorker("clerk");
});
afterAll(async () => {
  await team?.stop();
  outside.close().closeAllConnections();
});

async function whileFrozen<T>(pid: number, meanwhile: () => Promise<T>) {
  process.kill(pid, "SIGSTOP");
  return meanwhile().finally(() => process.kill(pid, "SIGCONT"));
}

/** Freezes the worker of a `once` skill that ignores its signal, until a reviewer has had the skill run again. */
async function overrule(tag: string, effect = {}) {
  const runId = await team.start("write", { tag, gate: tag, ...effect });
  await whileFrozen((await team.awaitNote(tag)).pid, async () => {
    const { reviews } = await team.until(runId, ({ reviews }) => reviews.length > 0);
    expect(reviews).toMatchObject([{ reason: "unknown_outcome", mayStillRun: true }]);
    await team.decide(reviews[0].id, { action: "retry" });
    team.open(tag);
    expect((await team.until(runId)).status).toBe("succeeded");
  });
  return runId;
}

test("a worker that wakes after its lease has lapsed sends nothing, even on a connection that is open", async () => {
  await Promise.all(Array.from({ length: 20 }, () => team.run("read", { tag: "warm", url: urlOf("/warm") })));
  await overrule("fenced", { url: urlOf("/pay") });
  await team.awaitNote("fenced", "LEASE_LAPSED");
  expect(heard.filter((line) => line === "/pay")).toHaveLength(1);
  expect(team.noted("fenced", "end")).toHaveLength(1);
});

test("nor does it write to a file", async () => {
  const file = join(team.dir, ".payments");
  await overrule("on-disk", { file });
  await team.awaitNote("on-disk", "LEASE_LAPSED");
  expect(await readFile(file, "utf8")).toBe("on-disk\n");
});

test("what it could not be stopped from doing is recorded, with an alert", async () => {
  const runId = await overrule("late");
  await eventually(async () => (await team.events(runId)).some(({ type }) => type === "attempt.succeededLate"));
  await eventually(() => heard.some((line) => line.includes("late_success") && line.includes(runId)));
  expect((await team.cli("audit", "replay")).code).toBe(0);
});

test("a worker that has lost the broker aborts by itself, and one that has lost only the gateways goes on", async () => {
  const runId = await team.start("write", { tag: "patient", gate: "patient" });
  await team.awaitNote("patient");
  await whileFrozen(team.dev().pids.gateway, () => sleep(3 * ACK_WAIT_MS));
  team.open("patient");
  expect((await team.until(runId)).status).toBe("succeeded");
  expect(team.noted("patient", "abort")).toEqual([]);

  const tags = { write: "alone-once", save: "alone-idempotent" };
  const runIds = await Promise.all(
    Object.entries(tags).map(([skill, tag]) => team.start(skill, { tag, gate: "alone" })),
  );
  for (const tag of Object.values(tags)) await team.awaitNote(tag);
  await whileFrozen(team.dev().pids.broker, () =>
    Promise.all(Object.values(tags).map((tag) => team.awaitNote(tag, "abort"))),
  );
  team.open("alone");
  for (const id of runIds) expect((await team.until(id)).status).toBe("succeeded");
  expect(team.noted(tags.write)).toHaveLength(1);
});

test("a task waits for code that has its contract, and acts only then", async () => {
  const workflow = "steps:\n  ask: { review: {} }\n  act: { skill: single, needs: [ask], input: { tag: changed } }\n";
  const original = await readFile(join(team.dir, "bureau.config.ts"), "utf8");
  const deploy = (files: Record<string, string>) => team.reloadAfter(() => writeFiles(team.dir, files));
  const withTerms = (terms: string) =>
    original.replace('skill("single", "idempotent")', `skill("single", "once", ${terms})`);
  await deploy({ "workflows/later.yaml": workflow, "bureau.config.ts": withTerms("{ output: z.string() }") });
  const { runId, reviews } = await team.run("later");
  await deploy({ "bureau.config.ts": withTerms("{ output: z.object({ tag: z.string() }) }") });
  await team.decide(reviews[0].id, { action: "approve" });
  await team.until(runId, ({ waitingFor }) => /as the run knows it/.test(waitingFor?.[0]?.message));
  expect(team.noted("changed")).toEqual([]);
  await eventually(() => team.log().includes("CONTRACT_MISMATCH"));
  // Neither a remark nor a default that differs in each process is a change of contract.
  const input = "Job.extend({ ms: z.number().default(() => Math.random()) })";
  await deploy({ "bureau.config.ts": withTerms('{ output: z.string().describe("The tag") }') });
  expect((await team.until(runId)).status).toBe("succeeded");
  expect(team.noted("changed")).toHaveLength(1);
  await deploy({ "bureau.config.ts": withTerms(`{ input: ${input} }`) });
  expect((await team.run("single", { tag: "random" })).status).toBe("succeeded");
});
