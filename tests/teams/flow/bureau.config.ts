import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BureauError, defineSkill, defineTeam, type SkillContext, z } from "bureau";

type Context = SkillContext<{ dir: string }>;

const Job = z.object({
  tag: z.string(),
  ms: z.number().default(30),
  /** Waits until the test makes a file of this name. */
  gate: z.string().optional(),
  failsOnce: z.boolean().optional(),
});
type Job = z.infer<typeof Job>;

async function obey({ tag, ms, gate, failsOnce }: Job, ctx: Context): Promise<null> {
  const line = { tag, client: ctx.client.name, key: ctx.idempotencyKey, at: Date.now() };
  appendFileSync(join(ctx.deps.dir, ".ledger"), `${JSON.stringify(line)}\n`);
  while (gate && !existsSync(join(ctx.deps.dir, `.${gate}`))) await sleep(20);
  if (failsOnce && ctx.attempt === 1) throw new BureauError("DOWN", "Try again.", { retryable: true });
  return sleep(ms, null);
}

const skill = (name: string, terms = {}) =>
  defineSkill({
    ...{ name, description: name, version: "1.0.0", effect: "none", timeout: "2m" },
    ...{ input: Job, output: z.unknown(), run: obey, ...terms },
  });

function chain(skill: string, length: number) {
  const step = (at: number) => [`s${at}`, { skill, input: "${input}", needs: at > 0 ? [`s${at - 1}`] : [] }];
  return { steps: Object.fromEntries(Array.from({ length }, (_, at) => step(at))) };
}

export default defineTeam({
  name: "flow",
  knowledge: false,
  ...JSON.parse(readFileSync(join(import.meta.dirname, "settings.json"), "utf8")),
  skills: [
    skill("work"),
    skill("pay", { effect: "once" }),
    skill("delegate", { run: (job: Job, ctx: Context) => ctx.call("work", job) }),
    skill("quote", { timeout: "2s" }),
    skill("foreign", { run: undefined }),
  ],
  setup: Object.fromEntries(["clerk", "metered"].map((role) => [role, ({ dir }) => ({ dir })])),
  roles: {
    clerk: { serves: ["work", "pay"], concurrency: 1 },
    agent: { serves: ["delegate"], calls: ["work"], concurrency: 1 },
    metered: { serves: ["quote"], callsPerSecond: 8, onFailure: { backoff: "1ms" } },
    abroad: { serves: ["foreign"], callsPerSecond: 0.8 },
    upstream: { calls: ["*"], rateLimit: "none" },
  },
  clients: { flood: { role: "upstream" }, other: { role: "upstream" } },
  workflows: { long: chain("work", 20), quotes: chain("quote", 3) },
});
