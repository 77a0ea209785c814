import { jetstreamManager } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "../../../support/system.js";
import { startFlowTeam } from "./team.js";

const LANE_MAX = 150;
let team: Awaited<ReturnType<typeof startFlowTeam>>;

beforeAll(async () => {
  team = await startFlowTeam({ broker: { queuedTasksMax: LANE_MAX } });
});
afterAll(() => team?.stop());

/** Keeps the role's only slot busy until the gate of that name opens, so that order does not depend on speed. */
async function occupy(tag: string) {
  await team.submit("flood", 1, "work", { tag, gate: tag });
  await eventually(() => team.startsOf(tag)[0]);
}

const placesOfOther = (tag: string) => team.startsOf(tag).flatMap(({ client }, at) => (client === "other" ? at : []));
const tagged = (tag: string) => ({ tag, ms: 20 });

test("past its bound a client is refused or deferred, and another's runs still come next, by HTTP and NATS", async () => {
  await occupy("bound");
  const keys = await team.submit("flood", LANE_MAX + 30, "work", tagged("bound"));
  await team.untilBacklog("clerk", LANE_MAX + 31);
  const refused = await team.run("work", tagged("bound"), { as: "flood" });
  expect(refused.code).toBe("QUEUE_FULL");
  const runId = await team.start("work", tagged("bound"), { as: "other", url: team.second.url });
  keys.push(...(await team.submit("other", 1, "work", tagged("bound"))));
  await team.untilBacklog("clerk", LANE_MAX + 33);
  team.open("bound");
  expect(await team.endsOf(keys)).toEqual(["succeeded"]);
  expect(placesOfOther("bound").filter((at) => at < 10)).toHaveLength(2);
  expect((await team.events(runId)).map(({ type }) => type)).not.toContain("attempt.deferred");
  expect(team.startsOf("bound")).toHaveLength(LANE_MAX + 33);
});

test("two backlogs share evenly, though one is of long runs whose steps could be handed over", async () => {
  await occupy("even");
  const keys = await team.submit("flood", 10, "long", tagged("even"));
  keys.push(...(await team.submit("other", 60, "work", tagged("even"))));
  await team.untilBacklog("clerk", 71);
  team.open("even");
  expect(await team.endsOf(keys)).toEqual(["succeeded"]);
  const early = placesOfOther("even").filter((at) => at < 100).length;
  expect([early >= 40, early <= 60]).toEqual([true, true]);
});

test("a skill's call does not wait behind its client's backlog, and so frees its slot for another client", async () => {
  await occupy("calls");
  const keys = await team.submit("flood", 100, "work", tagged("calls"));
  await team.untilBacklog("clerk", 101);
  keys.push(...(await team.submit("flood", 1, "delegate", tagged("calls"))));
  await team.untilBacklog("clerk", 102);
  keys.push(...(await team.submit("other", 1, "delegate", tagged("calls"))));
  await team.untilBacklog("agent", 2);
  team.open("calls");
  expect(await team.endsOf(keys)).toEqual(["succeeded"]);
  expect(placesOfOther("calls")[0]).toBeLessThan(50);
});

test("after a pause, a client's one held run does not wait for another's many to be released", async () => {
  await team.cli("roles", "pause", "clerk");
  await eventually(async () =>
    (await team.http("GET", "/v1/roles", { url: team.second.url })).body.roles.some(({ paused }) => paused),
  );
  const keys = await team.submit("flood", 400, "work", { tag: "paused", ms: 5 });
  await team.untilBacklog("clerk", 400);
  keys.push(...(await team.submit("other", 1, "work", tagged("paused"))));
  await team.untilBacklog("clerk", 401);
  await team.cli("roles", "resume", "clerk");
  expect(await team.endsOf(keys)).toEqual(["succeeded"]);
  expect(placesOfOther("paused")[0]).toBeLessThan(50);
});

test("when the gateway that feeds a queue is killed, every waiting `once` task still runs, and once", async () => {
  const keys = await team.submit("flood", 100, "pay", tagged("killed"));
  await eventually(() => team.startsOf("killed").length >= 20);
  await team.kill("gateway");
  expect(await team.endsOf(keys)).toEqual(["succeeded"]);
  const paid = team.startsOf("killed").map(({ key }) => key);
  expect([paid.length, new Set(paid).size]).toEqual([100, 100]);
});

test("lanes that a killed broker had in memory are refilled from the log", async () => {
  await occupy("lost");
  const keys = await team.submit("flood", 60, "work", tagged("lost"));
  await team.untilBacklog("clerk", 61);
  await team.kill("broker");
  team.open("lost");
  expect(await team.endsOf(keys)).toEqual(["succeeded"]);
});

test("a task stream as an earlier version set it up gains its lanes", async () => {
  const manager = await jetstreamManager(await team.asGateway());
  await occupy("earlier");
  await manager.streams.update("TASKS", { subjects: ["bureau.task.*"], allow_direct: false });
  const keys = await team.submit("flood", 20, "work", tagged("earlier"));
  await team.untilBacklog("clerk", 21);
  team.open("earlier");
  expect(await team.endsOf(keys)).toEqual(["succeeded"]);
});
