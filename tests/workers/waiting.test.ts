import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { BureauError, defineSkill, z } from "../../index.js";
import { testTeam } from "../../testkit/index.js";
import { eventually } from "../support/system.js";

const DAY = 86_400_000;
const START = Date.parse("2030-01-07T09:00:00Z");
const any = { version: "1.0.0", description: "", input: z.any(), output: z.any() };

/** The kit runs the code again from its start after every wait, as another worker would. */
async function start(run, { tool = (input) => input, ...terms } = {}) {
  const done = [];
  const note = (name) => async (input, ctx) => {
    done.push([name, input]);
    return tool(input, ctx);
  };
  const team = await testTeam(
    {
      name: "waiting",
      knowledge: false,
      skills: [
        defineSkill({ ...any, name: "process", effect: "idempotent", run: (_input, ctx) => run(ctx), ...terms }),
        defineSkill({ ...any, name: "look", effect: "none", run: note("look") }),
        defineSkill({ ...any, name: "save", effect: "idempotent", run: note("save") }),
        defineSkill({ ...any, name: "pay", effect: "once", run: note("pay") }),
      ],
      roles: {
        author: { serves: ["process"], calls: ["look", "save", "pay", "patient"] },
        tools: { serves: ["look", "save", "pay"], onFailure: { retries: 0, then: "fail" } },
      },
      workflows: {
        patient: { steps: { got: { waitFor: { signal: "inner", timeout: "5d" } } }, output: "${steps.got}" },
      },
    },
    { now: new Date(START) },
  );
  const { runId } = await team.run("process");
  return {
    team,
    done,
    view: () => team.get(runId),
    signal: (name, payload) => team.signal(runId, name, payload),
    advance: (time) => team.advance(time).then(() => team.get(runId)),
  };
}

test("code sleeps in a loop with no slot, and nothing is thrown into it", async () => {
  const thrown = [];
  const { view, advance, done } = await start(async (ctx) => {
    for (let n = 0; n < 3; n++) {
      await ctx.call("pay", { n, at: ctx.now() - START, dice: ctx.random() });
      await ctx.sleep("1d").catch((error) => thrown.push(error));
    }
    return ctx.now() - START;
  });
  expect(view().steps[0].status).toBe("released");
  expect(await advance("3d")).toMatchObject({ status: "succeeded", output: 3 * DAY });
  expect(done.map(([, { at }]) => at)).toEqual([0, DAY, 2 * DAY]);
  expect(new Set(done.map(([, { dice }]) => dice)).size).toBe(3);
  expect(thrown).toEqual([]);
});

test("a time worked out from the real clock makes one sleep", async () => {
  const { advance } = await start((ctx) => ctx.sleep(DAY + Math.random() * 1000));
  expect((await advance("25h")).status).toBe("succeeded");
});

test("a time-out can be caught, and a failure that was caught stays a failure", async () => {
  let isDown = true;
  const tool = () => {
    if (isDown) throw new BureauError("DOWN", "");
  };
  const { advance, done } = await start(
    async (ctx) => {
      const codes = [];
      for (const work of [
        () => ctx.call("look", {}),
        () => ctx.waitFor("go", { timeout: "1d" }),
        () => ctx.call("patient", {}),
      ])
        await work().catch(({ code }) => codes.push(code));
      return [...codes, await ctx.waitFor("go", { timeout: "1d", onTimeout: "continue" })];
    },
    { tool },
  );
  isDown = false;
  expect((await advance("7d")).output).toEqual(["DOWN", "SIGNAL_TIMEOUT", "SIGNAL_TIMEOUT", null]);
  expect(done).toHaveLength(1);
});

test("a race has the same winner when both have ended since", async () => {
  const { advance, signal } = await start(async (ctx) => {
    const got = ctx.waitFor("go");
    const first = await Promise.race([got, ctx.sleep("1d").then(() => "timer")]);
    await ctx.sleep("2d");
    return [first, await got];
  });
  await advance("2d");
  await signal("go", { n: 1 });
  expect((await advance("1d")).output).toEqual(["timer", { n: 1 }]);
});

test.each(["between two waits", "during the next wait"])("a wait that lost a race loses no signal %s", async (when) => {
  const { advance, signal, view } = await start(async (ctx) => {
    for (let round = 1; ; round++) {
      const got = await Promise.race([ctx.waitFor("go").then(({ n }) => n), ctx.sleep("1d").then(() => 0)]);
      if (got) return [got, round];
      await ctx.sleep("1h");
    }
  });
  await advance(when === "between two waits" ? "49.5h" : "51h");
  await signal("go", { n: 7 });
  await advance("1h");
  expect(view().output).toEqual([7, 3]);
});

test.each([
  ["a function", async (ctx) => ctx.waitFor("go")],
  ["another combinator", (ctx) => Promise.all([ctx.waitFor("go"), ctx.waitFor("too")])],
])("a wait that is left inside %s fails the next round, before it can swallow a signal", async (_, listen) => {
  const { advance } = await start(async (ctx) => {
    while (!(await Promise.race([listen(ctx), ctx.sleep("1d")])));
  });
  expect((await advance("1d")).error.code).toBe("SIGNAL_CONTESTED");
});

test("a wait with a narrower match is refused too, while one that lost unseen would take its signal", async () => {
  const { advance } = await start(async (ctx) => {
    await Promise.race([ctx.waitFor("go"), (async () => void (await ctx.sleep("1d")))()]);
    return ctx.waitFor("go", { match: { n: 1 } });
  });
  expect((await advance("1d")).error.code).toBe("SIGNAL_CONTESTED");
});

test("signals that were kept reach a race in the order in which they came", async () => {
  const { advance, signal } = await start(async (ctx) => {
    await ctx.sleep("1h");
    for (const items = []; ; ) {
      const { n } = await Promise.race([ctx.waitFor("checkout"), ctx.waitFor("add")]);
      if (!n) return ctx.sleep("1h").then(() => items);
      items.push(await ctx.call("look", n));
    }
  });
  for (const n of [1, 2, 3]) await signal("add", { n });
  await signal("checkout");
  await signal("add", { n: 4 });
  expect((await advance("2h")).output).toEqual([1, 2, 3]);
});

test.each([
  ["with a match", "1d", (ctx) => ctx.waitFor("inner", { match: { n: 1 } })],
  ["in a called workflow", "1d", (ctx) => ctx.call("patient", {})],
  ["in a called workflow", "2d", (ctx) => ctx.call("patient", {})],
  ["with a match", "2d", (ctx) => ctx.waitFor("inner", { match: { n: 1 } })],
])("a wait that lost a race leaves to one %s a signal that comes after %s", async (_, time, next) => {
  const { advance, signal } = await start(async (ctx) => {
    await Promise.race([ctx.waitFor("inner"), ctx.sleep("1d")]);
    await ctx.sleep("1h");
    return next(ctx);
  });
  await advance(time);
  await signal("inner", { n: 1 });
  expect((await advance("1h")).output).toEqual({ n: 1 });
});

test("a wait whose signal went to a called workflow waits for the next when it is awaited again", async () => {
  const { advance, signal } = await start(async (ctx) => {
    const lost = ctx.waitFor("inner");
    await Promise.race([lost, ctx.sleep("1d")]);
    await ctx.sleep("1h");
    return [await ctx.call("patient", {}), await lost];
  });
  await advance("1d");
  await signal("inner", { n: 1 });
  await advance("1h");
  expect((await signal("inner", { n: 2 })).output).toEqual([{ n: 1 }, { n: 2 }]);
});

test("waits that are awaited together each take a signal of their own, with no slot between", async () => {
  const { signal, advance } = await start(async (ctx) => {
    const [one, two] = await Promise.all([ctx.waitFor("go"), ctx.waitFor("go"), ctx.sleep("1d")]);
    return [one, two, await ctx.waitFor("go")];
  });
  expect((await signal("go", 1)).steps[0].status).toBe("released");
  await signal("go", 2);
  await advance("1d");
  expect((await signal("go", 3)).output).toEqual([1, 2, 3]);
});

test("code that has won a race, or listens in the background, does its own work in its slot", async () => {
  const { advance } = await start(async (ctx) => {
    void ctx.waitFor("cancel").then(() => {});
    await Promise.race([ctx.waitFor("go"), ctx.sleep("1d")]);
    return sleep(20, "done");
  });
  expect((await advance("1d")).output).toBe("done");
});

test("a branch that had work of its own goes on while the other still waits", async () => {
  const { done, signal } = await start((ctx) =>
    Promise.all([ctx.waitFor("go"), sleep(20).then(() => ctx.call("pay", { n: 1 }))]),
  );
  await eventually(() => done.length > 0);
  await signal("go", {});
  expect(done).toEqual([["pay", { n: 1 }]]);
});

test("code that waits through a callback is suspended when its time is up", async () => {
  const { view, advance } = await start((ctx) => new Promise((resolve) => ctx.sleep("1d").then(() => resolve("up"))), {
    timeout: 30,
  });
  expect(view().steps[0]).toMatchObject({ status: "released", attempts: 0 });
  expect((await advance("1d")).output).toBe("up");
});

test("a timer wins against a called workflow that waits", async () => {
  const { advance } = await start((ctx) =>
    Promise.race([ctx.call("patient", {}), ctx.sleep("1d").then(() => "timer")]),
  );
  expect((await advance("1d")).output).toBe("timer");
});

test("a declared signal is checked when it is sent, also early", async () => {
  const signals = { go: z.object({ n: z.number(), via: z.string().default("post") }) };
  const { signal, advance } = await start((ctx) => ctx.sleep("1d").then(() => ctx.waitFor("go")), { signals });
  await expect(signal("go", { n: "1" })).rejects.toMatchObject({ code: "INPUT_INVALID" });
  await expect(signal("og", { n: 1 })).rejects.toMatchObject({ code: "SIGNAL_UNKNOWN" });
  await signal("go", { n: 1 });
  expect((await advance("1d")).output).toEqual({ n: 1, via: "post" });
});

test("a review throws when it is rejected, and takes a correction only if the code says so", async () => {
  const { team, view } = await start(async (ctx) => {
    const refused = await ctx.review({ message: "May I?", input: { n: 1 } }).catch(({ code }) => code);
    return [refused, (await ctx.review({ input: { n: 2 }, correctable: true })).value];
  });
  expect(view().reviews).toMatchObject([{ message: "May I?", input: { n: 1 }, actions: ["approve", "reject"] }]);
  const { reviews } = await team.review(view().reviews[0].id, { action: "reject" });
  const { output } = await team.review(reviews[0].id, { action: "correct", output: { n: 3 } });
  expect(output).toEqual(["REVIEW_REJECTED", { n: 3 }]);
});

test("each stretch between two waits has its own retries, and the same clock and dice on each", async () => {
  const failed = new Set();
  const { advance, done } = await start(async (ctx) => {
    for (let n = 0; n < 5; n++) {
      await ctx.sleep("1h");
      await ctx.call("pay", { at: ctx.now(), dice: ctx.random() });
      if (failed.size === n && failed.add(n)) throw new Error("A blip.");
    }
    return "done";
  });
  expect((await advance("6h")).output).toBe("done");
  expect(done).toHaveLength(5);
});

test.each(["pay", "save"])(
  "code that would %s differently after a wait is put to a person, with no slot",
  async (name) => {
    let amount = 0;
    const { advance, done } = await start(async (ctx) => {
      await ctx.call(name, { amount: ++amount });
      await ctx.sleep("1d");
    });
    expect(await advance("1d")).toMatchObject({
      reviews: [{ reason: "diverged" }],
      steps: [{ status: "released" }, {}, {}, {}],
    });
    expect(done).toHaveLength(1);
  },
);

test("what is notified or labelled and not awaited is recorded all the same", async () => {
  const { view, done } = await start(async (ctx) => {
    void ctx.notify("look", { n: 1 });
    void ctx.label({ order: 17 });
  });
  expect([view().labels, done]).toEqual([{ order: "17" }, [["look", { n: 1 }]]]);
});

test.each([
  ["INPUT_INVALID", (ctx) => ctx.sleep("soon")],
  ["INPUT_INVALID", (ctx) => ctx.sleep(Number.NaN)],
  ["INPUT_INVALID", (ctx) => ctx.review({ reviewers: ["author"] })],
  ["INPUT_INVALID", (ctx) => ctx.waitFor("go", { match: { order: undefined } })],
  ["REQUEST_INVALID", (ctx) => ctx.waitFor("go", { timeOut: "1d" })],
  ["PERMISSION_DENIED", (ctx) => ctx.sleep("1d"), { effect: "once" }],
])("a mistake fails with %s", async (code, run, terms) => {
  expect((await start(run, terms)).view().error.code).toBe(code);
});
