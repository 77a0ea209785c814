import { expect, test } from "vitest";
import { z } from "zod";
import { callsForOutcome } from "../../engine/run/effects.js";
import { Office, skill, teamOf } from "./harness.js";

const HOUR = 3_600_000;
const after = { skill: "work", input: { verdict: "${steps.gate}" } };
const SHOWN = { order: { id: "A1", total: 5 }, note: "late", lines: [{ sku: "x" }] };
const gate = { review: {}, input: SHOWN };
const Price = z.object({ item: z.string(), cost: z.number().meta({ data: "orders.cost" }) });

const team = await teamOf({
  skills: [
    skill("work"),
    skill("pay", { effect: "once" }),
    skill("price", { output: Price }),
    skill("count", { output: z.object({ n: z.number() }) }),
  ],
  roles: {
    clerk: { serves: ["work", "price", "pay"], data: { read: ["*"] } },
    counter: { serves: ["count"], onFailure: { retries: 0, escalateAfter: "10m", reviewers: ["finance"] } },
    finance: { may: ["review", "act-on-behalf"], calls: ["*"] },
  },
  clients: {
    ann: { role: "finance", attributes: { user: "ann@example.com" } },
    "ann-phone": { role: "finance", attributes: { user: "ann@example.com" } },
    bob: { role: "finance" },
  },
  workflows: {
    spend: { steps: { gate: { review: { reviewers: ["finance"] }, input: { amount: 5 } }, after } },
    lenient: { steps: { gate: { review: { onReject: "continue", expiresAfter: "1h" } }, after } },
    unread: { steps: { gate, after: { skill: "work", if: "steps.gate != null && steps.gate.approved" } } },
    partly: { steps: { gate, after: { skill: "work", input: { id: "${steps.gate.value.order.id}" } } } },
    asking: { steps: { gate }, output: { verdict: "${steps.gate}" } },
    deaf: { steps: { ask: { workflow: "asking" } }, output: "${steps.ask.verdict.by}" },
    hearing: { steps: { ask: { workflow: "asking" } }, output: "${steps.ask.verdict.value.lines}" },
    idle: { steps: { after: { skill: "work" } } },
    dropping: { steps: { gate, idle: { workflow: "idle", input: "${steps.gate.value}" } } },
    each: { steps: { gate: { ...gate, forEach: "[1]" } }, output: "${steps.gate[0].value.note}" },
    priced: {
      steps: { quote: { skill: "price" }, gate: { review: {}, input: "${steps.quote}" } },
      output: "${steps.gate.value}",
    },
    reporting: {
      steps: {
        gate: { review: {}, input: { who: "${input.who}", sum: "${input.sum}" } },
        pay: { skill: "pay", input: { who: "${input.who}", sum: "${steps.gate.value.sum}" } },
      },
      output: "${steps.gate}",
    },
    expiring: { steps: { gate: { review: { expiresAfter: "1h" } }, after } },
  },
});

const start = (workflow: string, options = {}) => new Office(team).submit(workflow, {}, options);
const refusal = (code: string, rule?: string) =>
  expect.objectContaining({ code, ...(rule && { details: expect.objectContaining({ rule }) }) });

function failed() {
  const run = start("count");
  run.fail("$");
  return run;
}

test("approving passes the step's input on, and correcting replaces it", () => {
  const [approved, corrected] = [start("spend"), start("spend")];
  approved.review("approve", { as: "bob", comment: "fine" });
  corrected.review("correct", { as: "bob", output: { amount: 4 } });
  expect(approved.task("after")?.input).toEqual({
    verdict: { approved: true, value: { amount: 5 }, by: "bob", comment: "fine" },
  });
  expect(corrected.task("after")?.input).toMatchObject({ verdict: { value: { amount: 4 } } });
});

test.each(["unread", "deaf", "dropping"])(
  "a correction that nothing in %s reads is refused, and not offered",
  (name) => {
    const run = start(name);
    expect(run.view("reviewer").reviews[0]?.actions).toEqual(["approve", "reject"]);
    expect(() => run.review("correct", { output: { ...SHOWN, note: "lost" } })).toThrow(
      refusal("REVIEW_ACTION_INVALID"),
    );
    expect(run.status).toBe("needs_human_review");
  },
);

test.each([
  ["partly", ["order.id"]],
  ["hearing", ["lines"]],
  ["each", ["note"]],
  ["asking", undefined],
])("%s offers a correction of %j", (name, correctable) => {
  expect(start(name).view("reviewer").reviews).toMatchObject([
    { actions: ["approve", "correct", "reject"], correctable },
  ]);
});

test.each([
  ["partly", { approved: false }, "order: is required; approved: is not a field of what was shown"],
  ["partly", "A2", "must be an object"],
  ["partly", null, "must be an object"],
  ["partly", { ...SHOWN, order: { id: 2, total: 5 } }, "order.id: must be text"],
  ["partly", { ...SHOWN, order: { id: "A1", total: 1 } }, "order.total: is read by nothing"],
  ["hearing", { ...SHOWN, lines: [{ sku: "x" }, { name: "y" }] }, "lines.1.sku: is required"],
  ["asking", { ...SHOWN, approved: false }, "approved: is not a field"],
])("%s refuses the correction %j", (name, output, message) => {
  expect(() => start(name).review("correct", { output })).toThrow(message);
});

test("a correction changes what is read, and may leave out what is not", () => {
  const [partly, hearing] = [start("partly"), start("hearing")];
  partly.review("correct", { output: { order: { id: "A2" } } });
  hearing.review("correct", { output: { ...SHOWN, lines: [{ sku: "y" }, { sku: "z" }] } });
  expect([partly.task("after")?.input, hearing.view().output]).toEqual([{ id: "A2" }, [{ sku: "y" }, { sku: "z" }]]);
});

test("a correction that the outcome would report, while a step acts on the old value, is refused", () => {
  const run = new Office(team).submit("reporting", { who: "bo", sum: 5 });
  expect(run.view("reviewer").reviews[0]?.correctable).toEqual(["sum"]);
  expect(() => run.review("correct", { output: { who: "al", sum: 5 } })).toThrow("who: is read by nothing");
  run.review("correct", { output: { who: "bo", sum: 4 } });
  expect(run.task("pay")?.input).toEqual({ who: "bo", sum: 4 });
});

test("a reviewer cannot correct away a field that is withheld from them", () => {
  const run = start("priced");
  run.succeed("quote", { item: "lamp", cost: 9 });
  expect(run.view("reviewer").reviews).toMatchObject([{ input: { item: "lamp" }, actions: ["approve", "reject"] }]);
  expect(() => run.review("correct", { output: { item: "fan" } })).toThrow(refusal("REVIEW_ACTION_INVALID"));
});

test("a correction that 0.1.0 recorded unchecked is decided as it was", () => {
  const run = start("unread");
  const data = { review: run.step("gate").review?.n ?? 0, action: "correct" as const, by: "reviewer" };
  run.office.execute(run.id, { type: "review", data, payload: { output: 1 } });
  expect(run.queued).toEqual(["after"]);
});

test("rejecting fails the run, unless the step says to continue", () => {
  const [strict, lenient] = [start("spend"), start("lenient")];
  strict.review("reject", { as: "bob", comment: "too much" });
  lenient.review("reject");
  expect(strict.view()).toMatchObject({ refused: undefined, error: { message: "bob rejected gate: too much" } });
  expect(lenient.task("after")?.input).toMatchObject({ verdict: { approved: false } });
});

test.each(["reviewer", "auditor", "admin"])("%s, whose role was not asked, cannot decide", (as) => {
  const run = start("spend", { as: "ann" });
  for (const action of ["approve", "reject"] as const)
    expect(() => run.review(action, { as })).toThrow(refusal("PERMISSION_DENIED", "reviews.reviewers"));
});

test.each([
  ["the same client", { as: "ann" }, { as: "ann" }],
  ["the same person on another client", { as: "ann" }, { as: "ann-phone" }],
  ["the person for whom it was asked", { onBehalfOf: "ann@example.com" }, { as: "ann" }],
  ["a client acting for that person", { onBehalfOf: "cy" }, { as: "bob", onBehalfOf: "cy" }],
])("%s may withdraw a request, and not approve or correct it", (_, asker, reviewer) => {
  const run = start("spend", asker);
  const ownRequest = refusal("PERMISSION_DENIED", "reviews.not-own-request");
  expect(() => run.review("approve", reviewer)).toThrow(ownRequest);
  expect(() => run.review("correct", { ...reviewer, output: {} })).toThrow(ownRequest);
  run.review("reject", reviewer);
  expect(run.status).toBe("failed");
});

test("whoever retried a run has asked for it too", () => {
  const run = start("spend");
  run.review("reject", { as: "bob" });
  expect(() => run.retry("bob").review("approve", { as: "bob" })).toThrow(/own request/);
});

test("a review is decided once", () => {
  const run = start("spend");
  const data = { review: run.step("gate").review?.n ?? 0, by: "bob" };
  run.review("approve", { as: "ann" });
  for (const action of ["approve", "reject"] as const) {
    const again = () => run.office.execute(run.id, { type: "review", data: { ...data, action }, payload: {} });
    expect(again).toThrow(refusal("REVIEW_CLOSED"));
  }
});

test("a review is closed from the moment that it expires, before any tick says so", () => {
  const [run, lenient] = [start("expiring"), start("lenient")];
  run.office.now += HOUR;
  expect(() => run.review("approve")).toThrow(refusal("REVIEW_CLOSED"));
  run.office.advance(0);
  lenient.office.advance(HOUR);
  expect(run.view().error?.code).toBe("REVIEW_EXPIRED");
  expect(lenient.task("after")?.input).toMatchObject({ verdict: { approved: false, by: "bureau" } });
});

test.each([
  [() => start("spend"), 2 * HOUR],
  [failed, HOUR / 6],
])("an overdue review raises one alert, and stays open (%#)", (make, dueMs) => {
  const { office, id } = make();
  office.advance(dueMs - 1);
  expect(office.alerts).toEqual([]);
  office.advance(100 * HOUR);
  expect(office.alerts).toMatchObject([{ kind: "review_overdue", message: expect.stringContaining(id) }]);
  expect(office.runs.get(id)?.end).toBeUndefined();
});

test("a failed step is retried or corrected within its contract, and has nothing to approve", () => {
  const run = failed();
  expect(() => run.review("approve", { as: "bob" })).toThrow(refusal("REVIEW_ACTION_INVALID"));
  expect(() => run.review("correct", { as: "bob", output: { n: "7" } })).toThrow(refusal("INPUT_INVALID"));
  run.review("retry", { as: "bob" });
  run.fail("$");
  run.review("correct", { as: "bob", output: { n: 7 } });
  expect(run.view()).toMatchObject({ output: { n: 7 }, steps: [{ source: "person", attempts: 2 }] });
});

test("an approval does not bring back a client that was revoked meanwhile", () => {
  const run = start("spend", { as: "ann" });
  run.office.clients.set("ann", null);
  run.review("approve", { as: "bob" });
  expect(run.state.stop?.error.code).toBe("PERMISSION_DENIED");
});

test("a client on NATS is told when its run needs a person, and when it ends", () => {
  const run = start("count", { submissionSeq: 1 });
  const isNews = () => callsForOutcome(run.state, run.office.chains.get(run.id)?.at(-1) as never);
  expect(isNews()).toBe(false);
  run.fail("$");
  expect(isNews()).toBe(true);
  run.review("retry", { as: "bob" });
  expect(isNews()).toBe(false);
  run.succeed("$", { n: 1 });
  expect(isNews()).toBe(true);
});
