import { setTimeout as sleep } from "node:timers/promises";
import { defineSkill, defineTeam, z } from "bureau";

const work = defineSkill({
  name: "work",
  version: "1.0.0",
  effect: "none",
  description: "Calls the ledger, if there is one, and waits",
  input: z.object({ ms: z.number(), ledger: z.string().optional() }),
  output: z.object({}),
  async run({ ms, ledger }, ctx) {
    if (ledger) await fetch(`${ledger}/${ctx.client.name}`);
    if (ms > 0) await sleep(ms);
    return {};
  },
});

const step = { skill: "work", input: "${input}" };

export default defineTeam({
  name: "flow",
  knowledge: false,
  skills: [work],
  roles: {
    clerk: { serves: ["work"], network: "any", ...JSON.parse(process.env.BENCH_ROLE ?? "{}") },
    upstream: { calls: ["*"], rateLimit: "none" },
  },
  clients: { flood: { role: "upstream" }, other: { role: "upstream" } },
  workflows: {
    "three-steps": {
      steps: { first: step, second: { ...step, needs: ["first"] }, third: { ...step, needs: ["second"] } },
    },
  },
});
