import { defineSkill, defineTeam, z } from "bureau";

const plain = { version: "1.0.0", description: "A contract with no code", effect: "none" } as const;
const Part = z.object({
  name: z.string(),
  get parts() {
    return z.array(Part).optional();
  },
});
const quote = defineSkill({
  ...plain,
  name: "orders.quote",
  input: z.object({ items: z.array(z.string()).min(1).max(5), rush: z.boolean().default(false) }),
  output: z.object({
    total: z.number(),
    note: z.string().optional(),
    span: z.tuple([z.string(), z.number()]),
    tier: z.enum(["gold", "plain"]).nullable(),
    by: z.record(z.string(), z.number()),
  }),
});
const explode = defineSkill({ ...plain, name: "parts.explode", input: z.object({ sku: z.string() }), output: Part });
const explodeAnew = defineSkill({
  ...plain,
  name: "parts.explode",
  version: "2.0.0",
  input: z.object({ id: z.number() }),
  output: z.string(),
  signals: {
    recalled: z.object({ batch: z.number() }),
    noted: z.string().nullable(),
    seen: z.object({ by: z.string().optional() }),
  },
});

const count = defineSkill({ ...plain, name: "parts.count", input: z.object({}), output: z.number() });

export default defineTeam({
  name: "typed",
  skills: [quote, explode, explodeAnew, count],
  roles: { clerk: { serves: ["orders.*", "parts.*"] } },
});
