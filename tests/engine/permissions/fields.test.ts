import { describe, expect, test } from "vitest";
import { z } from "zod";
import { withhold } from "../../../engine/permissions/scope.js";
import { skill } from "../harness.js";
import { AMOUNT, ORDERS, officeOf, ruling, shop } from "./shop.js";

const SECRET = String(AMOUNT);
const json = JSON.stringify;
const passedOn = (input, rest = {}) => ({
  pass: {
    steps: { orders: { skill: "orders.history" }, note: { skill: "note", input } },
    output: "${steps.orders}",
    ...rest,
  },
});

function runThrough(office, as) {
  const run = office.submit("pass", {}, { as });
  run.succeed(run.queued[0], ORDERS);
  return run;
}

describe("a withheld field", () => {
  test("is named in support's result and absent from every event, while finance sees it", async () => {
    const office = await officeOf();
    const [support, finance] = ["helpdesk", "accounts"].map((as) => office.submit("orders.history", {}, { as }));
    for (const run of [support, finance]) run.succeed("$", ORDERS);
    expect(support.view().output).toEqual({ orders: [{ status: "shipped" }] });
    expect(support.view().withheld).toEqual(["orders.amount"]);
    expect(json([support.events(), support.view("admin")])).not.toContain(SECRET);
    expect([finance.view().output, finance.view().withheld]).toEqual([ORDERS, undefined]);
    expect(json(finance.events())).toContain(SECRET);
  });

  test("is every tagged field when the role has no data scope", async () => {
    const run = (await officeOf({ roles: { support: { data: {} } } })).submit("orders.history", {}, { as: "helpdesk" });
    run.succeed("$", ORDERS);
    expect([run.view().output, run.view().withheld]).toEqual([{ orders: [{}] }, ["orders.amount", "orders.status"]]);
  });

  test.each([
    ["whole", "${steps.orders}"],
    ["under another name", "${steps.orders.orders[0].amount}"],
    ["inside a text", "It cost ${steps.orders.orders[0].amount}"],
    ["mapped", "${steps.orders.orders.map(order, order.amount * 1.0)}"],
  ])("does not reach a later step of a narrower role, %s", async (_, about) => {
    const taskOfDesk = async (read) => {
      const run = runThrough(
        await officeOf({ workflows: passedOn({ about }), roles: { desk: { data: { read } } } }),
        "accounts",
      );
      return json(run.task(run.queued[0]));
    };
    expect(await taskOfDesk(["orders"])).toContain(SECRET);
    expect(await taskOfDesk(["orders.status"])).not.toContain(SECRET);
  });

  test("does not reach a calling skill of a narrower role", async () => {
    const office = await officeOf({ roles: { agent: { data: { read: ["orders.status"] } } } });
    const run = office.submit("relay");
    const worker = run.worker("$");
    run.succeed(worker.call("orders.history").child, ORDERS);
    expect(worker.call("orders.history").result.output).toEqual({ orders: [{ status: "shipped" }] });
  });

  test("does not reach a narrower viewer of another's run, in an output, an input or a refusal", async () => {
    const office = await officeOf({
      workflows: passedOn({ amount: "${steps.orders.orders[0].amount}" }),
      roles: { support: { sees: ["finance"] } },
      policies: [{ name: "small", skills: ["note"], require: [{ cel: "input.amount < 100" }] }],
    });
    const run = runThrough(office, "accounts");
    expect(run.view().error.message).toContain(SECRET);
    expect(run.view("helpdesk").error.details.rule).toBe("policies.small[0]");
    expect(json([run.view("helpdesk"), office.alerts])).not.toContain(SECRET);
  });

  test("does not reach a narrower skill through the refusal of its call", async () => {
    const office = await officeOf({
      workflows: {
        pass: { steps: { orders: { skill: "orders.history" }, relay: { skill: "relay", needs: ["orders"] } } },
      },
      roles: { agent: { data: { read: ["orders.status"] } } },
      policies: [
        {
          name: "small",
          skills: ["note"],
          reads: ["orders.history"],
          require: [{ cel: 'recorded["orders.history"].output.orders.all(order, order.amount < 100)' }],
        },
      ],
    });
    const run = runThrough(office, "accounts");
    const { error } = run.worker(run.queued[0]).call("note").result;
    expect(error.details.rule).toBe("policies.small[0]");
    expect(json(error)).not.toContain(SECRET);
  });

  test("is not quoted when the output breaks its contract", async () => {
    const run = (await officeOf()).submit("orders.history", {}, { as: "helpdesk" });
    run.succeed("$", { orders: [{ status: "shipped", amount: SECRET }] });
    expect(json(run.events())).toContain("orders.0.amount");
    expect(json([run.events(), run.view()])).not.toContain(SECRET);
  });

  test("leaves a finished run once the grant is gone", async () => {
    const office = await officeOf();
    const run = office.submit("orders.history", {}, { as: "accounts" });
    run.succeed("$", ORDERS);
    office.deploy(await shop({ roles: { finance: { data: { read: ["orders.status"] } } } }));
    expect(json(run.view())).not.toContain(SECRET);
  });

  const amount = z.number().meta({ data: "orders.amount" });
  const Tree = z.object({
    amount,
    get parts() {
      return z.array(Tree);
    },
  });
  test.each([
    ["refined after tagging", amount.min(0).describe("yuan"), AMOUNT],
    ["optional and nullable", amount.nullable().optional(), AMOUNT],
    ["with a default", amount.default(0), AMOUNT],
    ["in a record", z.record(z.string(), amount), { a: AMOUNT }],
    ["in a tuple", z.tuple([z.string(), amount]), ["a", AMOUNT]],
    ["in a union", z.union([z.object({ amount }), z.string()]), { amount: AMOUNT }],
    ["in an intersection", z.object({ id: z.string() }).and(z.object({ amount })), { id: "a", amount: AMOUNT }],
    ["in a recursive type", Tree, { amount: 1, parts: [{ amount: AMOUNT, parts: [] }] }],
    ["as a whole table", z.object({ n: z.number() }).meta({ data: "orders" }), { n: AMOUNT }],
  ])("is found %s", (_, type, value) => {
    const schema = z.toJSONSchema(z.object({ value: type }));
    expect(json(withhold({ output: { value } }, schema, ["orders.status", "order"]))).not.toContain(SECRET);
    expect(withhold({ output: { value } }, schema, ["orders.*"])).toEqual({ output: { value } });
  });
});

test("a write out of scope is refused, by the first role that lacks it", async () => {
  const office = await officeOf();
  const write = (input, as) => ruling(office.submit("orders.update", input, { as }));
  expect(write({ status: "held" }, "helpdesk")).toBe("allowed");
  expect(write({ status: "held", amount: 0 }, "helpdesk")).toBe("roles.support.data.write");
  expect(write({ amount: 0 }, "accounts")).toBe("roles.finance.data.write");
  office.deploy(await shop({ roles: { records: { data: { read: ["*"] } } } }));
  expect(write({ status: "held" }, "admin")).toBe("roles.records.data.write");
});

test("check refuses a required input that is fed from a withheld field", async () => {
  await expect(shop({ workflows: passedOn({ amount: "${steps.orders.orders[0].amount}" }) })).resolves.toBeDefined();
  const steps = {
    orders: { skill: "orders.history" },
    refund: { skill: "orders.refund", input: { yuan: "${steps.orders.orders[0].amount}" } },
  };
  await expect(
    shop({
      skills: [skill("orders.refund", { input: z.object({ yuan: z.number() }) })],
      workflows: { refund: { steps } },
    }),
  ).rejects.toThrow("comes from orders.amount, which role support may not read");
});
