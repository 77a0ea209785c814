import { describe, expect, test } from "vitest";
import { z } from "zod";
import { maySee } from "../../../engine/run/views.js";
import { skill } from "../harness.js";
import { officeOf, ruling, shop } from "./shop.js";

const support = { as: "helpdesk" };
const twoSteps = {
  both: { steps: { first: { skill: "customers.get" }, second: { skill: "note", needs: ["first"] } } },
};

describe("skills", () => {
  const versions = ["1.0.0", "1.4.0", "2.0.0"].map((version) => skill("orders.find", { version }));

  test.each([
    [[], "orders.find", "roles.support.calls"],
    [["orders.find@^1.2"], "orders.find@1.4.0", "allowed"],
    [["orders.find@^1.2"], "orders.find@1.0.0", "roles.support.calls"],
    [["orders.find@^1.2"], "orders.find@2", "roles.support.calls"],
    [["orders.*"], "orders.find@2", "allowed"],
    [["orders.*"], "customers.get", "roles.support.calls"],
  ])("a grant of %j and a call of %s: %s", async (calls, target, expected) => {
    const office = await officeOf({ skills: versions, roles: { support: { calls } } });
    expect(ruling(office.submit(target, {}, support))).toBe(expected);
  });

  test("a call without a version gets the newest that is granted", async () => {
    const office = await officeOf({ skills: versions, roles: { support: { calls: ["orders.find@1"] } } });
    expect(office.submit("orders.find", {}, support).task("$").skill).toBe("orders.find@1.4.0");
  });

  test("a workflow's grant covers its steps, and not the same skills called alone", async () => {
    const office = await officeOf({ workflows: twoSteps, roles: { support: { calls: ["both"] } } });
    expect(ruling(office.submit("both", {}, support))).toBe("allowed");
    expect(ruling(office.submit("customers.get", {}, support))).toBe("roles.support.calls");
  });

  test("a skill's own calls need its role's grant, even for admin", async () => {
    const worker = (await officeOf()).submit("relay").worker("$");
    expect(worker.call("note").result).toBeUndefined();
    expect(worker.call("customers.get").result.error.details.rule).toBe("roles.agent.calls");
  });

  test("a refusal names its rule and what it saw, is recorded, alerts, and queues nothing", async () => {
    const office = await officeOf({ roles: { support: { calls: ["note"] } } });
    const run = office.submit("orders.history", {}, support);
    expect(run.view().error).toMatchObject({
      code: "PERMISSION_DENIED",
      retryable: false,
      message: expect.stringContaining(
        'roles.support.calls: role support must be granted orders.history@1.0.0. Saw {"calls":["note"]}',
      ),
    });
    expect(run.events("call.denied").map(({ data }) => data)).toMatchObject([
      { chain: ["support", "records"], skill: "orders.history@1.0.0", policy: office.team.hash },
    ]);
    expect(office.alerts).toMatchObject([{ kind: "denied", cause: "denied:roles.support.calls" }]);
    expect(run.queued).toEqual([]);
  });
});

describe("a run in flight", () => {
  const start = async () => {
    const office = await officeOf({ workflows: twoSteps });
    const run = office.submit("both", {}, support);
    return { office, run, first: run.queued[0] };
  };
  const revoked = () => shop({ workflows: twoSteps, roles: { support: { calls: [] } } });

  test("loses its next step with the grant", async () => {
    const { office, run, first } = await start();
    const worker = run.worker(first);
    office.deploy(await revoked());
    worker.succeed({ tier: "basic" });
    expect([run.status, ruling(run), run.queued]).toEqual(["failed", "roles.support.calls", []]);
  });

  test("loses a queued task at its claim, and a running one at its heartbeat", async () => {
    for (const isRunning of [false, true]) {
      const { office, run, first } = await start();
      const worker = isRunning ? run.worker(first) : run.pull(first);
      office.deploy(await revoked());
      expect([worker.claim(), run.status]).toEqual(["drop", "failed"]);
    }
  });

  test("stops when its client is revoked, or the serving role loses the skill", async () => {
    const one = await start();
    one.office.clients.set("helpdesk", null);
    one.run.pull(one.first).claim();
    expect(ruling(one.run)).toBe("clients.active");
    const other = await start();
    other.office.deploy(await shop({ roles: { records: { serves: ["orders.*"] } } }));
    other.run.pull(other.first).claim();
    expect(ruling(other.run)).toBe("roles.records.serves");
  });
});

describe("row rules", () => {
  const batch = skill("orders.batch", {
    input: z.object({
      userId: z.array(z.string()).optional(),
      lines: z.array(z.object({ owner: z.string().optional() })).optional(),
    }),
  });

  test.each([
    ["userId", "orders.history", { userId: "u1" }, true],
    ["userId", "orders.history", { userId: "1002" }, true],
    ["userId", "orders.history", { userId: "u3" }, false],
    ["userId", "orders.history", {}, false],
    ["userId", "orders.history", { userId: "u3", users: ["u3"], attributes: { users: ["u3"] } }, false],
    ["userId", "note", {}, true],
    ["userId", "orders.batch", { userId: ["u1", "1002"] }, true],
    ["userId", "orders.batch", { userId: ["u1", "u3"] }, false],
    ["userId", "orders.batch", { userId: [] }, false],
    ["lines.owner", "orders.batch", { lines: [{ owner: "u1" }, { owner: "1002" }] }, true],
    ["lines.owner", "orders.batch", { lines: [{ owner: "u1" }, { owner: "u3" }] }, false],
    ["lines.owner", "orders.batch", { lines: [{ owner: "u1" }, {}] }, false],
  ])("on %s, %s with %j is allowed: %s", async (field, target, input, isAllowed) => {
    const office = await officeOf({ skills: [batch], roles: { support: { rows: [{ field, in: "users" }] } } });
    expect(ruling(office.submit(target, input, support))).toBe(isAllowed ? "allowed" : "roles.support.rows[0]");
  });

  test("the client's rule follows the call into a skill's own calls", async () => {
    const office = await officeOf({ roles: { support: { rows: [{ field: "userId", in: "users" }] } } });
    const { result } = office.submit("relay", {}, support).worker("$").call("orders.history", { userId: "u3" });
    expect(result.error.details).toEqual({
      rule: "roles.support.rows[0]",
      saw: { "input.userId": "u3", "client.users": ["u1", 1002] },
    });
  });

  test("onBehalfOf needs its grant, and then feeds a row rule", async () => {
    const rows = [{ field: "userId", in: "onBehalfOf" }];
    const office = await officeOf({ roles: { support: { rows, may: ["act-on-behalf"] } } });
    const asks = (userId, options) => ruling(office.submit("orders.history", { userId }, options));
    expect(asks("u7", { as: "accounts", onBehalfOf: "u7" })).toBe("roles.finance.may");
    expect(asks("u7", { ...support, onBehalfOf: "u7" })).toBe("allowed");
    expect(asks("u8", { ...support, onBehalfOf: "u7" })).toBe("roles.support.rows[0]");
    expect(asks("u7", support)).toBe("roles.support.rows[0]");
  });

  test("the person whom a run is for cannot approve it through another client", async () => {
    const office = await officeOf({
      workflows: { refund: { steps: { approval: { review: {} } } } },
      roles: { support: { may: ["act-on-behalf"] }, lead: { may: ["review", "act-on-behalf"] } },
      clients: { portal: { role: "lead" } },
    });
    const run = office.submit("refund", {}, { ...support, onBehalfOf: "li" });
    expect(() => run.review("approve", { as: "portal", onBehalfOf: "li" })).toThrow(/own/);
    run.review("approve", { as: "portal", onBehalfOf: "wang" });
    expect(run.status).toBe("succeeded");
  });
});

test("a run is visible to its client, to roles that see its role, and to auditors", async () => {
  const office = await officeOf({
    roles: { lead: { sees: ["support"] }, treasurer: { sees: ["finance"] } },
    clients: { colleague: { role: "support" }, lead: { role: "lead" }, treasurer: { role: "treasurer" } },
  });
  const { manifest: team } = office.team;
  const run = office.submit("note", {}, support).state;
  const viewers = Object.entries(team.clients).filter(([name, { role }]) =>
    maySee({ run, team, viewer: { name, role } }),
  );
  expect(viewers.map(([name]) => name)).toEqual(["admin", "auditor", "helpdesk", "lead"]);
});

describe("knowledge", () => {
  const source = z.string().meta({ knowledge: "read" });
  const skills = [skill("docs.read", { input: z.object({ path: source.optional() }), output: z.object({ source }) })];
  const roles = {
    library: { serves: ["docs.*"], knowledge: { read: ["/"] }, limits: { pdfPages: 10 } },
    support: { knowledge: { read: ["/policy/*"] }, limits: { pdfPages: 3 } },
    legal: { knowledge: { read: ["/policy/"] } },
  };

  test("a call gets the paths and the lowest limits that its whole chain shares", async () => {
    const office = await officeOf({ skills, roles });
    expect(office.submit("docs.read", {}, support).task("$")).toMatchObject({
      scope: { knowledge: { read: ["/policy/"], write: [] } },
      limits: { pdfPages: 3 },
    });
    expect(office.submit("docs.read").task("$").limits).toEqual({ pdfPages: 10 });
    const rulings = ["/policy/a.md", "/policy-drafts/a.md", "/policy/../hr/a.md"].map((path) =>
      ruling(office.submit("docs.read", { path }, support)),
    );
    expect(rulings).toEqual(["allowed", "roles.support.knowledge.read", "roles.support.knowledge.read"]);
  });

  test.each([
    ["is there", roles.legal, "allowed"],
    ["has lost its access", { knowledge: { read: ["/hr/"] } }, "documents.requiredRoles"],
    ["is missing", undefined, "documents.requiredRoles"],
  ])("a document whose required role %s", async (_, legal, expected) => {
    const { legal: _legal, ...others } = roles;
    const office = await officeOf({ skills, roles: { ...others, ...(legal && { legal }) } });
    office.questions.requiredRoles = () => ({ "/policy/a.md": ["legal"] });
    const named = office.submit("docs.read", { path: "/policy/a.md" });
    const found = office.submit("docs.read");
    found.succeed("$", { source: "/policy/a.md" });
    expect([ruling(named), ruling(found)]).toEqual([expected, expected]);
    const alert = { kind: "required_role_missing", message: expect.stringContaining("/policy/a.md needs legal") };
    expect(office.alerts).toMatchObject(expected === "allowed" ? [] : [alert, alert]);
  });
});
