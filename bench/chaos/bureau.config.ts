import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BureauError, defineSkill, defineTeam, z } from "bureau";

const Order = z.object({ order: z.string(), doomed: z.boolean().optional(), gate: z.string().optional() });
const plain = { version: "1.0.0", input: Order, output: z.unknown(), timeout: "30s" };

/** The ledger is a plain file, which knows nothing of keys or attempts and refuses nothing. */
function ledgerEntry(name: string) {
  return defineSkill<typeof Order, z.ZodUnknown, { ledger: string }>({
    ...plain,
    name,
    description: `Writes "${name}" in the ledger`,
    effect: "once",
    async run({ order, gate }, ctx) {
      // It says who has it, and waits for as long as that file exists. Like a careless skill, it ignores its signal.
      if (gate) appendFileSync(gate, `${process.env.CHAOS_NAME}\n`);
      while (gate && existsSync(gate)) await sleep(20);
      // The pauses leave room for a fault on either side of the effect.
      await sleep(20);
      appendFileSync(ctx.deps.ledger, `${name} ${order}\n`);
      await sleep(20);
    },
  });
}

const order = { order: "${input.order}" };

export default defineTeam({
  name: "chaos",
  knowledge: false,
  broker: JSON.parse(process.env.CHAOS_BROKER ?? "{}"),
  skills: [
    ledgerEntry("reserve"),
    ledgerEntry("pay"),
    ledgerEntry("refund"),
    defineSkill({ ...plain, name: "quote", description: "Reads", effect: "none", run: () => 1 }),
    defineSkill({
      ...plain,
      name: "ship",
      description: "Fails for a doomed order",
      effect: "idempotent",
      run({ doomed }) {
        if (doomed) throw new BureauError("DOOMED", "This order cannot be shipped.");
      },
    }),
    defineSkill({
      ...plain,
      name: "errand",
      description: "Pays through a call",
      effect: "none",
      run: (input, ctx) => ctx.call("pay", input),
    }),
  ],
  setup: { cashier: ({ secrets }) => ({ ledger: secrets.LEDGER }) },
  roles: {
    cashier: { serves: ["reserve", "pay", "refund"], secrets: ["LEDGER"], concurrency: 128 },
    clerk: { serves: ["quote", "ship", "errand"], calls: ["pay"], concurrency: 128 },
    shop: { calls: ["*"], rateLimit: "none" },
  },
  clients: { shop: { role: "shop" } },
  workflows: {
    purchase: {
      steps: {
        quote: { skill: "quote", input: order },
        pay: { skill: "pay", input: order, needs: ["quote"], compensate: { skill: "refund", input: order } },
        ship: { skill: "ship", input: "${input}", needs: ["pay"] },
      },
    },
    // Steps that follow each other on one role, so that a worker is handed the next in the reply to its result.
    booking: {
      steps: {
        reserve: { skill: "reserve", input: order },
        pay: { skill: "pay", input: order, needs: ["reserve"], compensate: { skill: "refund", input: order } },
        quote: { skill: "quote", input: order, needs: ["pay"] },
        ship: { skill: "ship", input: "${input}", needs: ["quote"] },
      },
    },
  },
});
