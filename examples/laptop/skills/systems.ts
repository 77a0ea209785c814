import { defineSkill, type SkillContext, z } from "bureau";

// These stand in for a company's own systems. Each writes what it did to the log.

function note(ctx: SkillContext, deed: string): void {
  ctx.log.info({ key: ctx.idempotencyKey }, deed);
}

export const orderLaptop = defineSkill({
  name: "laptops.order",
  version: "1.0.0",
  description: "Places an order with procurement",
  effect: "once",
  input: z.object({ employee: z.string() }),
  output: z.object({ number: z.string() }),
  run(_input, ctx) {
    note(ctx, "Ordered a laptop");
    return { number: `PO-${ctx.idempotencyKey.slice(0, 6)}` };
  },
});

export const remindProcurement = defineSkill({
  name: "procurement.remind",
  version: "1.0.0",
  description: "Asks procurement about an order",
  effect: "idempotent",
  input: z.object({ order: z.string() }),
  output: z.object({}),
  run(_input, ctx) {
    note(ctx, "Reminded procurement");
    return {};
  },
});

export const createAccount = defineSkill({
  name: "accounts.create",
  version: "1.0.0",
  description: "Creates the account for a laptop",
  effect: "once",
  input: z.object({ employee: z.string(), serial: z.string() }),
  output: z.object({ login: z.string() }),
  run({ employee }, ctx) {
    note(ctx, "Created an account");
    return { login: `${employee}@example.com` };
  },
});
