// Both the release and today's Bureau run this team.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineSkill, defineTeam, z } from "bureau";

const Order = z.object({ id: z.string(), done: z.array(z.string()) });

const skill = (name, effect, act) =>
  defineSkill({
    name: `order.${name}`,
    version: "1.0.0",
    description: name,
    effect,
    input: Order,
    output: Order,
    async run({ id, done }) {
      await act(id);
      return { id, done: [...done, name] };
    },
  });

export default defineTeam({
  name: "shop",
  knowledge: false,
  broker: { fsync: "always" },
  skills: [
    skill("check", "none", () => {}),
    skill("charge", "once", (id) =>
      sleep(100, appendFileSync(process.env.LEDGER, `${id} ${process.env.WORKER_AGE}\n`)),
    ),
    skill("ship", "idempotent", () => sleep(300)),
  ],
  roles: {
    clerk: { serves: ["order.check@1", "order.charge@1", "order.ship@1"], concurrency: 16 },
    shop: { calls: ["order", "order.*"], rateLimit: "none" },
  },
  clients: { shop: { role: "shop" } },
  workflows: {
    order: {
      input: Order,
      steps: {
        check: { skill: "order.check@1", input: "${input}" },
        charge: { skill: "order.charge@1", input: "${steps.check}" },
        ship: { skill: "order.ship@1", input: "${steps.charge}" },
      },
      output: "${steps.ship}",
    },
  },
});
