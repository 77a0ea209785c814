import fc from "fast-check";
import { expect, test } from "vitest";
import { answerQuestion, PolicyQuestion } from "../../../team/questions.js";
import { Office } from "../harness.js";
import { ruling, shop } from "./shop.js";

const team = await shop({
  roles: {
    support: { calls: ["orders.*", "relay", "enquiry", "maybe"], rows: [{ field: "userId", in: "users" }] },
    agent: { data: { read: ["customers"] } },
  },
  workflows: {
    enquiry: {
      steps: {
        customer: { skill: "customers.get", input: { userId: "${input.userId}" } },
        orders: { skill: "orders.history", needs: ["customer"], input: { userId: "${input.userId}" } },
      },
    },
    maybe: {
      steps: {
        first: { skill: "note" },
        second: { skill: "customers.get", if: "input.deep", input: { userId: "${steps.first.who}" } },
      },
    },
  },
  policies: [
    {
      name: "hours",
      skills: ["orders.update"],
      require: [{ time: { zone: "Asia/Shanghai", from: "09:00", to: "18:00" } }],
    },
    { name: "office", roles: ["finance"], require: [{ address: "10.0.0.0/8" }] },
    {
      name: "tiers",
      workflows: ["enquiry"],
      skills: ["orders.history"],
      reads: ["customers.get"],
      require: [{ value: 'recorded["customers.get"].output.tier', notIn: ["gold"] }],
    },
  ],
});
const ask = (question) => answerQuestion(team, PolicyQuestion.parse({ client: "helpdesk", ...question }), 0);

test("explain gives the rule that the engine gives", () => {
  const call = fc.record({
    client: fc.constantFrom("helpdesk", "accounts", "admin", "auditor"),
    call: fc.constantFrom("orders.history", "orders.update", "customers.get", "note"),
    input: fc.record(
      { userId: fc.constantFrom("u1", "u3"), status: fc.constant("held"), amount: fc.nat(9) },
      { requiredKeys: [] },
    ),
    address: fc.constantFrom("10.0.0.1", "192.0.2.1"),
    at: fc.constantFrom("2030-01-07T00:59:59Z", "2030-01-07T01:00:00Z"),
  });
  const seen = new Set();
  const agrees = fc.property(call, (question) => {
    const office = new Office(team);
    office.now = Date.parse(question.at);
    const real = ruling(
      office.submit(question.call, question.input, { as: question.client, address: question.address }),
    );
    const { decision, rule } = ask(question);
    seen.add(real);
    expect(decision === "allow" ? "allowed" : rule).toBe(real);
  });
  fc.assert(agrees, { seed: 5, numRuns: 300 });
  expect([...seen]).toEqual(
    expect.arrayContaining(["allowed", "policies.hours[0]", "policies.office[0]", "roles.support.rows[0]"]),
  );
});

test("it lists every rule that refuses, not only the first", () => {
  const { checks } = ask({ call: "orders.update", input: { amount: 1 }, at: "2030-01-07 18:00 Asia/Shanghai" });
  expect(checks.filter(({ holds }) => !holds)).toMatchObject([
    { rule: "roles.support.data.write" },
    { rule: "policies.hours[0]", saw: { time: "mon 2030-01-07 18:00:00 Asia/Shanghai" } },
  ]);
});

test.each([
  [{ call: "enquiry", input: { userId: "u3" } }, "deny", "roles.support.rows[0]"],
  [{ call: "enquiry", input: { userId: "u1" } }, "depends", "policies.tiers.reads"],
  [
    { call: "enquiry", input: { userId: "u1" }, recorded: { "customers.get": { output: { tier: "gold" } } } },
    "deny",
    "policies.tiers[0]",
  ],
  [
    { call: "enquiry", input: { userId: "u1" }, recorded: { "customers.get": { output: { tier: "basic" } } } },
    "allow",
    "roles.support.calls",
  ],
  [{ call: "maybe", input: { deep: false } }, "allow", "roles.support.calls"],
  [{ call: "maybe", input: { deep: true } }, "depends", "roles.support.rows[0]"],
  [{ call: "note", through: "relay" }, "allow", "roles.agent.calls"],
  [{ call: "orders.update", through: "relay" }, "deny", "roles.agent.calls"],
  [{ call: "orders.history", input: { userId: "u9" }, attributes: { users: ["u9"] } }, "allow", "roles.support.calls"],
])("%j: %s by %s", (question, decision, rule) => {
  expect(ask(question)).toMatchObject({ decision, rule });
});

test("it names the fields that the chain would lose, and a fault in the input", () => {
  expect(ask({ call: "orders.history" }).withheld).toEqual(["orders.amount"]);
  expect(ask({ call: "orders.history", through: "relay" }).withheld).toEqual(["orders.amount", "orders.status"]);
  expect(ask({ call: "orders.history", input: { userId: 1 } }).inputError).toContain("userId: must be string");
});

test("a time needs its zone, and a real day", () => {
  const instant = (at) => PolicyQuestion.safeParse({ call: "note", at }).data?.at;
  const same = [
    "2030-01-07T09:00+08:00",
    "2030/1/7 9:00 Asia/Shanghai",
    "2030-01-07 01:00:00Z",
    "2030-01-07 09:00 +0800",
  ];
  expect(same.map(instant)).toEqual(same.map(() => Date.parse("2030-01-07T01:00Z")));
  const unclear = [
    "2030-01-07 09:00",
    "2030-01-07 09:00:00",
    "2030-01-07 09:00 CST",
    "2030-02-30T09:00Z",
    "07/01/2030 09:00Z",
  ];
  expect(unclear.map(instant)).toEqual(unclear.map(() => undefined));
});
