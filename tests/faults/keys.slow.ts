import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "../support/system.js";
import { startTeam, type Team } from "./team.js";

/** Each run writes TAG:in and then TAG:out to the ledger: as its last step, or else as its compensation. */
const visit = (max: number) => `
concurrency: { key: "\${input.who}", max: ${max} }
steps:
  enter:
    skill: save@1
    input: { tag: "\${input.tag}:in" }
    compensate: { skill: save@1, input: { tag: "\${input.tag}:out", ms: 20 } }
  stay:
    skill: read@1
    needs: [enter]
    input: { tag: stay, ms: 10, gate: "\${input.gate}", fail: "\${input.fail}" }
    onFailure: { retries: 0, then: fail }
  leave: { skill: save@1, needs: [stay], input: { tag: "\${input.tag}:out" } }
`;

let team: Team;
beforeAll(async () => {
  team = await startTeam(
    { breaker: { failures: 1000 } },
    {},
    {
      "workflows/alone.yaml": visit(1),
      "workflows/by-three.yaml": visit(3),
      "workflows/outer.yaml": 'steps: { inner: { workflow: alone, input: "${input}" } }',
    },
  );
});
afterAll(() => team?.stop());

/** From the ledger alone: the order in which the runs came in, and the most that were inside together. */
function visitsOf(prefix: string) {
  const [order, inside] = [new Set<string>(), new Set<string>()];
  let most = 0;
  for (const { tag, did } of team.ledger()) {
    const [name, way] = tag.split(":");
    if (!name.startsWith(prefix)) continue;
    if (way === "in" && did === "start" && !order.has(name)) most = Math.max(most, inside.add(name).size);
    if (way === "in") order.add(name);
    if (way === "out" && did === "end") inside.delete(name);
  }
  return { order: [...order], most, left: inside.size };
}

test("a run says what it waits for, and names the holder only to those who may see it", async () => {
  const holder = await team.start("alone", { who: "seen", tag: "s1", gate: "seen" }, { as: "deaf" });
  await team.awaitNote("s1:in");
  const waiter = await team.start("alone", { who: "seen", tag: "s2" }, { as: "shop" });
  const waitFor = async (as: string) => (await team.http("GET", `/v1/runs/${waiter}`, { as })).body.waitingFor;
  expect(await waitFor("admin")).toMatchObject([{ for: "key", behind: [holder] }]);
  expect(await waitFor("shop")).toEqual([{ step: "$", for: "key", message: expect.not.stringContaining(holder) }]);
  expect((await team.http("POST", `/v1/runs/${waiter}/cancel`, { as: "shop" })).body.status).toBe("cancelled");
  team.open("seen");
  await team.until(holder);
  expect(visitsOf("s").order).toEqual(["s1"]);
});

test("a holder cannot be erased, and an erased run leaves nothing in the line of a gateway that starts afresh", async () => {
  const start = (tag: string, gate?: string) =>
    team.start("alone", { who: "erased", tag, gate }, { body: { labels: { customer: tag } } });
  const erase = async (tag: string) => (await team.cli("audit", "erase", "--label", `customer=${tag}`)).json;
  await team.until(await start("e1"));
  const [holder, waiter] = [await start("e2", "erased"), await start("e3")];
  expect([(await erase("e1")).erased.length, (await erase("e2")).open]).toEqual([1, [holder]]);
  const fresh = await team.addGateway();
  const { waitingFor } = (await team.http("GET", `/v1/runs/${waiter}`, { url: fresh.url })).body;
  expect(waitingFor).toMatchObject([{ behind: [holder] }]);
  team.open("erased");
  await team.until(waiter);
  expect(visitsOf("e")).toEqual({ order: ["e1", "e2", "e3"], most: 1, left: 0 });
  await fresh.stop();
});

test("with gateways that are killed and rebuilt, a key never lets in more than its max, and keeps its order", async () => {
  const data = join(team.dir, ".second");
  let second = await team.addGateway({}, data);
  const ids: string[] = [];
  for (let at = 0; at < 60; at++) {
    const url = at % 2 ? second.url : undefined;
    const input = { fail: at % 5 === 4, gate: at % 20 === 0 ? `gate${at}` : undefined };
    ids.push(await team.start(at % 3 ? "alone" : "outer", { ...input, who: at % 2 ? 7 : "7", tag: `a${at}` }, { url }));
    ids.push(await team.start("by-three", { ...input, gate: "gate0", who: "x", tag: `b${at}` }, { url }));
  }
  await eventually(() => visitsOf("b").most === 3);
  team.open("gate0");
  await team.awaitNote("a10:in");
  await team.kill("gateway");
  await team.awaitNote("a20:in");
  process.kill(second.pid, "SIGKILL");
  await second.stop();
  rmSync(data, { recursive: true });
  second = await team.addGateway({}, data);
  // The holder is cancelled at its gate, through the gateway that has just rebuilt its agenda.
  await team.http("POST", `/v1/runs/${ids[40]}/cancel`, { url: second.url });
  await team.awaitNote("a40:in");
  team.open("gate40");
  await team.kill("gateway");
  for (const id of ids) await team.until(id);

  expect(visitsOf("a")).toEqual({ order: Array.from({ length: 60 }, (_, at) => `a${at}`), most: 1, left: 0 });
  expect(visitsOf("b")).toMatchObject({ order: { length: 60 }, most: 3, left: 0 });
  await second.stop();
  expect((await team.cli("audit", "replay")).json).toMatchObject({ divergenceCount: 0 });
});
