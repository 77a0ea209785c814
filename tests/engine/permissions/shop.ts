import { z } from "zod";
import { Office, skill, teamOf } from "../harness.js";

export const AMOUNT = 7319.42;
export const ORDERS = { orders: [{ status: "shipped", amount: AMOUNT }] };

const Order = z.object({
  status: z.string().meta({ data: "orders.status" }),
  amount: z.number().meta({ data: "orders.amount" }),
});
const OfUser = z.object({ userId: z.string().optional() });

const skills = [
  skill("orders.history", { input: OfUser, output: z.object({ orders: z.array(Order) }) }),
  skill("orders.update", {
    effect: "idempotent",
    input: z.object({
      status: z.string().meta({ writes: "orders.status" }).optional(),
      amount: z.number().meta({ writes: "orders.amount" }).optional(),
    }),
  }),
  skill("customers.get", { input: OfUser, output: z.object({ tier: z.string().meta({ data: "customers.tier" }) }) }),
  skill("note", { input: z.object({ about: z.unknown().optional(), amount: z.number().optional() }) }),
  skill("relay", { input: z.object({}) }),
];

const ALL = { read: ["*"], write: ["*"] };

/** A team of records, a desk and two kinds of caller. Each part of `changes` is laid over it. */
export function shop({ roles = {}, clients = {}, skills: more = [], ...rest } = {}) {
  const usual = {
    records: { serves: ["orders.*", "customers.*"], data: ALL },
    desk: { serves: ["note"], data: ALL },
    agent: { serves: ["relay"], calls: ["orders.history", "note"], data: ALL },
    support: { calls: ["*"], data: { read: ["orders.status", "customers"], write: ["orders.status"] } },
    finance: { calls: ["*"], data: { read: ["orders.*", "customers.tier"] } },
  };
  const names = Object.keys({ ...usual, ...roles });
  return teamOf({
    skills: [...skills, ...more],
    roles: Object.fromEntries(names.map((name) => [name, { ...usual[name], ...roles[name] }])),
    clients: {
      helpdesk: { role: "support", attributes: { users: ["u1", 1002] } },
      accounts: { role: "finance" },
      ...clients,
    },
    ...rest,
  });
}

export async function officeOf(changes = {}) {
  return new Office(await shop(changes));
}

/** The rule that refused a run, or "allowed". */
export function ruling(run) {
  return (
    run.events("call.denied").at(-1)?.data.rule ??
    (run.events("call.allowed").length > 0 ? "allowed" : run.view().error)
  );
}
