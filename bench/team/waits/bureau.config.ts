import { defineSkill, defineTeam, z } from "bureau";
import { broker } from "../steps.js";

const Count = z.object({ count: z.number() });

const listen = defineSkill({
  name: "bench.listen",
  version: "1.0.0",
  description: "Waits for so many signals, one after another",
  effect: "idempotent",
  input: Count,
  output: Count,
  async run({ count }, ctx) {
    let heard = 0;
    while (heard < count) heard += ((await ctx.waitFor("next")) as { n: number }).n;
    return { count: heard };
  },
});

export default defineTeam({
  name: "bench",
  knowledge: false,
  broker,
  skills: [listen],
  roles: {
    listener: { serves: ["bench.listen@1"] },
    upstream: { calls: ["sleeper", "waiter", "bench.listen"], signals: ["next"], rateLimit: "none" },
  },
  clients: { upstream: { role: "upstream" } },
  workflows: {
    sleeper: { steps: { nap: { sleep: { until: "${input.until}" } } } },
    waiter: { steps: { next: { waitFor: { signal: "next" } } } },
  },
});
