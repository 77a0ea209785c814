import { expect, test } from "vitest";
import { z } from "zod";
import { retryCommandOf } from "../../engine/run/inheritance.js";
import { type Case, Office, skill, teamOf } from "./harness.js";

const ALL = { knowledge: { read: ["/"] } };

function teamWith({ read = ["/"], calls = ["look"], policies = [] as object[] } = {}) {
  const then = (first: object) => ({ steps: { first, last: { skill: "send", needs: ["first"] } } });
  return teamOf({
    skills: [
      skill("open", { input: z.object({ path: z.string().meta({ knowledge: "read" }) }) }),
      skill("look"),
      skill("study"),
      skill("pay", { effect: "once" }),
      skill("send"),
    ],
    roles: {
      asker: { calls: ["opening", "looking", "studying", "paying"], knowledge: { read } },
      clerk: { serves: ["open", "look", "pay", "send"], ...ALL },
      student: { serves: ["study"], calls, ...ALL },
    },
    clients: { ann: { role: "asker" } },
    policies,
    workflows: {
      opening: then({ skill: "open", input: { path: "/hr/pay.md" } }),
      looking: then({ skill: "look" }),
      studying: then({ skill: "study" }),
      paying: then({ skill: "pay" }),
    },
  } as never);
}

const closed = (name: string) => ({ policies: [{ name: "closed", skills: [name], require: [{ cel: "false" }] }] });
const team = await teamWith();

async function failedThen(workflow: string, change: Parameters<typeof teamWith>[0]): Promise<Case> {
  const run = new Office(team).submit(workflow, {}, { as: "ann" });
  if (workflow === "studying") run.succeed(run.worker("first").call("look").child, { text: "secret" });
  run.succeed("first", { text: "secret" });
  run.fail("last", { retryable: false });
  run.office.deploy(await teamWith(change));
  return run;
}

test.each([
  ["opening", { read: ["/shop/"] }, "roles.asker.knowledge.read"],
  ["looking", closed("look"), "policies.closed[0]"],
  ["paying", closed("pay"), "policies.closed[0]"],
])("a retry of %s is refused what its call would now be refused", async (workflow, change, rule) => {
  const view = (await failedThen(workflow, change)).retry().view();
  expect(view).toMatchObject({ status: "failed", error: { code: "PERMISSION_DENIED", details: { rule } } });
  expect(JSON.stringify(view)).not.toContain("secret");
});

test("an answer from a wider knowledge scope is made again within the narrower, unless it was once", async () => {
  const retry = (await failedThen("looking", { read: ["/shop/"] })).retry();
  expect(retry.task("first")?.scope.knowledge.read).toEqual(["/shop/"]);
  expect((await failedThen("paying", { read: ["/shop/"] })).retry().queued).toEqual(["last"]);
});

test("the scope of an answer is remembered through a retry that reused it", async () => {
  const second = (await failedThen("looking", {})).retry();
  second.fail("last", { retryable: false });
  second.office.deploy(await teamWith({ read: ["/shop/"] }));
  expect(second.retry().queued).toEqual(["first"]);
});

test.each([closed("look"), { calls: ["send"] }])(
  "an answer that rests on a call is not reused past %j",
  async (change) => {
    const retry = (await failedThen("studying", change)).retry();
    expect(retry.worker("first").call("look").result).toMatchObject({ error: { code: "PERMISSION_DENIED" } });
  },
);

test("an answer whose calls all still stand is reused", async () => {
  expect((await failedThen("studying", closed("pay"))).retry().queued).toEqual(["last"]);
});

test("a retry that 0.1.0 recorded is decided as it was", async () => {
  const { office, state, definition } = await failedThen("looking", closed("look"));
  const command = retryCommandOf(state, definition);
  const { run } = office.execute("old", { ...command, payload: { ...command.payload, checksReuse: undefined } });
  expect(run.steps.get("first")?.source).toBe("reused");
});
