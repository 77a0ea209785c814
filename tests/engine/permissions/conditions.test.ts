import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Condition, TimeWindow } from "../../../contracts/team/policy.js";
import { isInWindow } from "../../../engine/clock.js";
import { askFunction, judge } from "../../../engine/permissions/conditions.js";
import { officeOf, ruling } from "./shop.js";

const CONTEXT = {
  client: { name: "helpdesk", role: "support", attributes: { level: 2 } },
  onBehalfOf: null,
  chain: ["support", "records"],
  skill: { name: "note", version: "1.0.0" },
  input: { tier: "silver", id: "1001", tags: ["a"], none: null, n: 5 },
  recorded: {},
  address: "10.1.2.3",
  environment: "production",
  region: "cn",
  now: new Date("2030-01-07T02:00:00Z"),
};
const FUNCTIONS = {
  yes: () => true,
  no: () => false,
  truthy: () => "yes",
  later: async () => true,
  broken() {
    throw new Error("no database");
  },
};

test.each([
  [{ value: "input.tier", in: ["basic", "silver"] }, {}, true],
  [{ value: "${input.tier}", in: ["gold"] }, {}, false],
  [{ value: "input.tier", notIn: ["gold"] }, {}, true],
  [{ value: "input.tier", notIn: ["silver"] }, {}, false],
  [{ value: "input.id", notIn: [1001] }, {}, false],
  [{ value: "input.absent", notIn: ["gold"] }, {}, false],
  [{ value: "input.?absent", notIn: ["gold"] }, {}, false],
  [{ value: "input.none", notIn: ["gold"] }, {}, false],
  [{ value: "input.tags", notIn: ["a"] }, {}, false],
  [{ cel: "input.n <= 5 && client.attributes.level >= 2" }, {}, true],
  [{ cel: "input.n < 5" }, {}, false],
  [{ cel: "input.n" }, {}, false],
  [{ cel: "input.absent != 1" }, {}, false],
  [{ cel: 'now < timestamp("2030-02-01T00:00:00Z")' }, {}, true],
  [{ address: "10.0.0.0/8" }, {}, true],
  [{ address: "10.1.2.0/30" }, {}, true],
  [{ address: "10.1.2.0/30" }, { address: "10.1.2.4" }, false],
  [{ address: "10.0.0.0/8" }, { address: "::ffff:10.1.2.3" }, true],
  [{ address: ["10.9.9.9", "2001:db8::/32"] }, { address: "2001:db8::1" }, true],
  [{ address: ["10.9.9.9", "2001:db8::/32"] }, { address: "2001:db9::1" }, false],
  [{ address: "0.0.0.0/0" }, { address: null }, false],
  [{ address: "0.0.0.0/0" }, { address: "unknown" }, false],
  [{ environment: "production" }, {}, true],
  [{ environment: "production" }, { environment: "staging" }, false],
  [{ region: ["CN", "SG"] }, {}, true],
  [{ region: "CN" }, { region: null }, false],
  ...[...Object.keys(FUNCTIONS), "absent"].map((name) => [{ function: name }, {}, name === "yes"]),
])("%j with %j holds: %s", (written, facts, expected) => {
  const custom = (name, context) => askFunction(FUNCTIONS[name], context);
  expect(judge(Condition.parse(written), { ...CONTEXT, ...facts }, custom).holds).toBe(expected);
});

describe("time windows", () => {
  const newYork = (from, to) => ({ zone: "America/New_York", from, to });

  // New York springs from 02:00 to 03:00 at 2030-03-10T07:00Z, and falls from 02:00 to 01:00 at 2030-11-03T06:00Z.
  test.each([
    [
      "office hours",
      { zone: "Asia/Shanghai", days: "weekdays", from: "09:00", to: "18:00" },
      "2030-01-11T01:00Z",
      "2030-01-11T10:00Z",
    ],
    [
      "Friday night",
      { zone: "Asia/Shanghai", days: "fri", from: "22:00", to: "06:00" },
      "2030-01-11T14:00Z",
      "2030-01-11T22:00Z",
    ],
    ["up to midnight", { zone: "Asia/Kolkata", from: "18:00", to: "00:00" }, "2030-01-11T12:30Z", "2030-01-11T18:30Z"],
    ["the day before the clocks change", newYork("09:00", "18:00"), "2030-03-09T14:00Z", "2030-03-09T23:00Z"],
    ["the day that they do", newYork("09:00", "18:00"), "2030-03-10T13:00Z", "2030-03-10T22:00Z"],
    ["a short night", newYork("22:00", "06:00"), "2030-03-10T03:00Z", "2030-03-10T10:00Z"],
    ["opening at a skipped time", newYork("02:30", "04:00"), "2030-03-10T07:00Z", "2030-03-10T08:00Z"],
    ["closing at a skipped time", newYork("22:00", "02:30"), "2030-03-10T03:00Z", "2030-03-10T07:00Z"],
    ["a long night", newYork("22:00", "06:00"), "2030-11-03T02:00Z", "2030-11-03T11:00Z"],
    ["opening at a repeated time", newYork("01:30", "03:00"), "2030-11-03T05:30Z", "2030-11-03T08:00Z"],
    ["closing at a repeated time", newYork("00:00", "01:30"), "2030-11-03T04:00Z", "2030-11-03T05:30Z"],
    ["a day of 25 hours", { zone: "America/New_York", days: "sun" }, "2030-11-03T04:00Z", "2030-11-04T05:00Z"],
  ])("%s, to the millisecond", (_, written, opens, closes) => {
    const [first, last] = [Date.parse(opens), Date.parse(closes)];
    const instants = [first - 1, first, (first + last) / 2, last - 1, last];
    expect(instants.map((at) => isInWindow(at, TimeWindow.parse(written)))).toEqual([false, true, true, true, false]);
  });

  test("a night belongs to the day that it opens", () => {
    const window = TimeWindow.parse({ zone: "UTC", days: "mon-fri", from: "22:00", to: "06:00" });
    const [monday, saturday] = ["2030-01-07T03:00Z", "2030-01-12T03:00Z"].map(Date.parse);
    expect([isInWindow(monday, window), isInWindow(saturday, window)]).toEqual([false, true]);
  });

  test("agrees with the zone's wall clock on days when it springs forward", () => {
    const jumps = fc.constantFrom(
      ["America/New_York", "2030-03-10T07:00Z"],
      ["Europe/Berlin", "2030-03-31T01:00Z"],
      ["Australia/Lord_Howe", "2030-10-05T15:30Z"],
      ["America/Santiago", "2030-09-08T04:00Z"],
    );
    const time = fc
      .nat(19)
      .map((quarter) => `0${Math.floor(quarter / 4)}:${String((quarter % 4) * 15).padStart(2, "0")}`);
    const agrees = fc.property(
      jumps,
      time,
      time,
      fc.integer({ min: -200, max: 200 }),
      ([zone, jump], from, to, minutes) => {
        fc.pre(from !== to);
        const at = Date.parse(jump) + minutes * 60_000;
        const wall = new Date(at).toLocaleTimeString("en-GB", { timeZone: zone });
        const expected = from < to ? wall >= from && wall < to : wall >= from || wall < to;
        return isInWindow(at, TimeWindow.parse({ zone, from, to })) === expected;
      },
    );
    fc.assert(agrees, { seed: 5, numRuns: 300 });
  });
});

describe("policies", () => {
  const enquiry = {
    steps: { customer: { skill: "customers.get" }, orders: { skill: "orders.history", needs: ["customer"] } },
  };
  const tiers = {
    name: "tiers",
    roles: ["support"],
    skills: ["orders.history"],
    reads: ["customers.get"],
    require: [{ value: 'recorded["customers.get"].output.tier', in: ["basic", "silver"], message: "Not for gold." }],
  };

  test("support serves basic and silver customers only, and admin serves all", async () => {
    const office = await officeOf({ workflows: { enquiry }, policies: [tiers] });
    const serve = (as, tier) => {
      const run = office.submit("enquiry", {}, { as });
      run.succeed(run.queued[0], { tier });
      return run.view().error?.message ?? run.task(run.queued[0]).skill;
    };
    expect([serve("helpdesk", "silver"), serve("admin", "gold")]).toEqual(Array(2).fill("orders.history@1.0.0"));
    expect(serve("helpdesk", "gold")).toBe(
      'Refused by rule policies.tiers[0]: Not for gold. Saw {"recorded.customers.get.output.tier":"gold"}',
    );
  });

  test("an output that is not on the record denies, whatever the body says", async () => {
    const office = await officeOf({ policies: [tiers] });
    const input = { tier: "basic", recorded: { "customers.get": { output: { tier: "basic" } } } };
    expect(ruling(office.submit("orders.history", input, { as: "helpdesk" }))).toBe("policies.tiers.reads");
  });

  test.each([
    [{ cel: 'client.role == "finance"' }, { client: { role: "finance" }, role: "finance" }],
    [{ cel: "has(client.attributes.level)" }, { client: { attributes: { level: 9 } }, attributes: { level: 9 } }],
    [{ address: "10.0.0.0/8" }, { address: "10.0.0.1" }],
    [{ environment: "production" }, { environment: "production", site: { environment: "production" } }],
    [{ time: { zone: "UTC", days: "sun" } }, { now: "2030-01-06T09:00:00Z", at: Date.parse("2030-01-06T09:00:00Z") }],
  ])("%j takes no fact from the input or the labels", async (condition, claims) => {
    const office = await officeOf({ policies: [{ name: "facts", require: [condition] }] });
    const run = office.submit("note", claims, { as: "helpdesk", address: "192.0.2.1", labels: { role: "finance" } });
    expect(ruling(run)).toBe("policies.facts[0]");
  });

  test("a policy holds for the calls that match all of its selectors", async () => {
    const never = { name: "never", workflows: ["enquiry"], roles: ["finance"], require: [{ cel: "false" }] };
    const office = await officeOf({ workflows: { enquiry }, policies: [never] });
    const calls = [
      ["enquiry", "accounts"],
      ["enquiry", "helpdesk"],
      ["customers.get", "accounts"],
    ];
    expect(calls.map(([target, as]) => ruling(office.submit(target, {}, { as })))).toEqual([
      "policies.never[0]",
      "allowed",
      "allowed",
    ]);
  });

  test("a task that waits past closing time is refused at its claim", async () => {
    const office = await officeOf({ policies: [{ name: "hours", require: [{ time: { zone: "UTC", to: "09:01" } }] }] });
    const run = office.submit("note");
    office.now += 60_000;
    expect([run.pull("$").claim(), ruling(run)]).toEqual(["drop", "policies.hours[0]"]);
  });
});
