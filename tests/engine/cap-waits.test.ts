import { expect, test } from "vitest";
import { Office, skill, teamOf } from "./harness.js";

const HOUR = 3_600_000;
const steps = { a: { skill: "quote" }, b: { skill: "quote" }, c: { skill: "file", needs: ["a", "b"] } };

async function officeWith(callsPerSecond: number | undefined) {
  const team = await teamOf({
    skills: [skill("quote"), skill("file")],
    roles: { broker: { serves: ["quote"], callsPerSecond }, clerk: { serves: ["file"] } },
    workflows: { plain: { steps }, strict: { steps, deadline: "1h" } },
  });
  return new Office(team);
}

test("a run outlasts its default deadline while it waits for a cap, and then has all of it left", async () => {
  const office = await officeWith(0.5);
  const run = office.submit("plain");
  office.advance(2.5 * HOUR);
  expect(run.view().waitingFor[0].message).toContain("role broker, which starts 0.5 a second at most");
  run.succeed("a", {});
  run.succeed("b", {});
  // Two tasks that waited side by side count once.
  office.advance(HOUR - 1);
  expect(run.status).toBe("running");
  office.advance(1);
  expect(run.view().error.code).toBe("DEADLINE_EXCEEDED");
  expect(office.replayed(run.id).deadline).toEqual(run.state.deadline);
});

test("so does one whose task first waited for room in its lane", async () => {
  const office = await officeWith(0.5);
  const run = office.submit("quote");
  office.execute(run.id, { type: "defer", data: { step: "$", attempt: 1, reason: "queue_full" } });
  office.now += 0.9 * HOUR;
  office.tick();
  expect([run.queued, run.state.deadline.at]).toEqual([["$"], office.now + HOUR]);
});

test("a cap that is lifted leaves the credit for the wait under it", async () => {
  const office = await officeWith(0.5);
  const run = office.submit("quote");
  office.advance(0.9 * HOUR);
  office.deploy((await officeWith(undefined)).team);
  office.advance(0.5 * HOUR);
  run.succeed("$", {});
  expect(run.status).toBe("succeeded");
});

test("the wait counts again from when the role lost its workers", async () => {
  const office = await officeWith(0.5);
  const leftAt = office.now + HOUR / 2;
  office.questions.staffedUntil = () => leftAt;
  const run = office.submit("plain");
  office.advance(1.5 * HOUR - 1);
  expect(run.status).toBe("running");
  office.advance(1);
  expect(run.view().error.code).toBe("DEADLINE_EXCEEDED");
});

test.each([
  ["a workflow's own deadline", 0.5, "strict"],
  ["a wait for a role with no cap", undefined, "plain"],
])("nothing is added to %s", async (_, cap, workflow) => {
  const office = await officeWith(cap);
  const run = office.submit(workflow);
  office.advance(HOUR);
  expect([run.view().error.code, run.events("deadline.extended")]).toEqual(["DEADLINE_EXCEEDED", []]);
});

test.each([0, -1, "10"])("a cap of %j is refused by name", async (cap) => {
  await expect(officeWith(cap)).rejects.toThrow("callsPerSecond");
});
