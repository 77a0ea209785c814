import { jetstreamManager } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bureau, eventually, writeFiles } from "../support/system.js";
import { startTeam, type Team } from "./team.js";

const NONE = { queued: 0, paused: 0, breaker: 0, no_room: 0, retry: 0, version: 0 };
const GATE = "concurrency: { key: all }\nsteps: { ask: { review: {} } }";

let team: Team;
/** What KEDA reads of a role's two consumers. */
let lagOf: (role: string) => Promise<number>;

beforeAll(async () => {
  team = await startTeam(
    { breaker: { failures: 1, openFor: "1h" }, broker: { queuedTasksMax: 20 } },
    {},
    {
      "workflows/fragile.yaml": 'steps: { one: { skill: single@1, input: "${input}", onFailure: { backoff: 1h } } }',
      "workflows/crowd.yaml":
        'steps: { all: { skill: unstaffed@1, forEach: input.all, concurrency: 30, input: "${item}" } }',
      "workflows/gate.yaml": GATE,
    },
  );
  await team.addGateway();
  const { consumers } = await jetstreamManager(await team.asGateway());
  lagOf = async (role) => {
    const infos = await Promise.all([role, `${role}_lanes`].map((name) => consumers.info("TASKS", name)));
    return infos.reduce((sum, info) => sum + info.num_pending + info.num_ack_pending, 0);
  };
});
afterAll(() => team?.stop());

const shows = (role: string, tasks: object) =>
  expect.poll(async () => (await team.role(role)).tasks, { timeout: 30_000 }).toEqual({ ...NONE, ...tasks });

test("a cancelled run's tasks leave a role that has no workers, and another run's stay", async () => {
  const runs = [];
  for (const count of [8, 3]) runs.push(await team.start("crowd", { all: Array(count).fill({ tag: "unwanted" }) }));
  await shows("vacant", { queued: 11 });
  for (const [at, queued] of [3, 0].entries()) {
    await team.cli("runs", "cancel", runs[at]);
    await shows("vacant", { queued });
    expect(await lagOf("vacant")).toBe(queued);
  }
});

test("tasks that were queued before a pause are counted, leave the autoscaler's sight, and come back", async () => {
  const runId = await team.start("crowd", { all: Array(30).fill({ tag: "crowd" }) });
  await eventually(async () => {
    const { backlog, tasks } = await team.role("vacant");
    return backlog === 30 && tasks.no_room > 0;
  });
  await team.cli("roles", "pause", "vacant");
  await shows("vacant", { paused: 30 });
  expect(await lagOf("vacant")).toBe(0);

  for (const _ of [1, 2, 3]) await team.start("gate");
  await eventually(async () => (await team.cli("roles")).json.keys[0].waiting === 2);
  const { stdout } = await bureau(["roles"], { cwd: team.dir });
  expect(stdout).toMatch(/vacant +paused +0 +30 .* 30 paused\n[\s\S]*gate +2/);
  const { body: metrics } = await team.http("GET", "/metrics");
  expect(metrics).toContain('bureau_role_tasks{role="vacant",state="paused"} 30');
  expect(metrics).toContain('bureau_runs_waiting_for_key{workflow="gate"} 2');

  await team.cli("roles", "resume", "vacant");
  await eventually(async () => (await lagOf("vacant")) >= 20);
  team.open("staffed");
  await team.addWorker("vacant");
  expect((await team.until(runId)).status).toBe("succeeded");
  await shows("vacant", {});
});

test("an open breaker takes back its skill's tasks, and leaves those of other skills and those in hand", async () => {
  await team.start("fragile", { tag: "breaks", gate: "break", fail: true });
  await team.awaitNote("breaks");
  // It takes the role's only slot next, so that no worker is free to meet the tasks behind it.
  const busy = await team.start("crash", { tag: "busy", gate: "free" });
  const ids = [busy, await team.start("crash", { tag: "other" })];
  for (let at = 0; at < 5; at++) ids.push(await team.start("single", { tag: "behind" }));
  team.open("break");
  await shows("solo", { queued: 2, breaker: 5, retry: 1 });
  expect(await lagOf("solo")).toBe(2);

  await team.cli("roles", "reset-breaker", "single");
  await shows("solo", { queued: 7, retry: 1 });
  team.open("free");
  for (const id of ids) expect((await team.until(id)).status).toBe("succeeded");
  expect(team.noted("behind")).toHaveLength(5);
});

test("a breaker's probe stays in sight of the autoscaler while the role has no free worker", async () => {
  // Only a change of the team's own files has it loaded again.
  const files = {
    "settings.json": JSON.stringify({ breaker: { failures: 1, openFor: "2s" } }),
    "workflows/new.yaml": GATE,
  };
  await team.reloadAfter(() => writeFiles(team.dir, files));
  await team.start("fragile", { tag: "again", gate: "again", fail: true });
  await team.awaitNote("again");
  await team.start("crash", { tag: "busy", gate: "free-again" });
  const ids = [];
  for (let at = 0; at < 4; at++) ids.push(await team.start("single", { tag: "probed" }));
  team.open("again");
  await shows("solo", { queued: 2, breaker: 3, retry: 2 });
  expect(await lagOf("solo")).toBe(2);
  team.open("free-again");
  for (const id of ids) expect((await team.until(id)).status).toBe("succeeded");
});
