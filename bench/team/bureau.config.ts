import { setTimeout as sleep } from "node:timers/promises";
import { defineSkill, defineTeam, z } from "bureau";
import { broker, Item, plain, step, threeSteps } from "./steps.js";

const wait = defineSkill({ ...plain, name: "bench.wait", description: "Waits 50 ms", run: (item) => sleep(50, item) });

export default defineTeam({
  name: "bench",
  knowledge: false,
  broker,
  skills: [step("bench.advance"), step("bench.apply", "idempotent"), wait],
  roles: {
    stepper: { serves: ["bench.advance@1", "bench.apply@1"], concurrency: 64 },
    waiter: { serves: ["bench.wait@1"], concurrency: 4 },
    upstream: { calls: ["three-steps", "three-effects", "wide", "in-turn", "bench.*"], rateLimit: "none" },
  },
  clients: { upstream: { role: "upstream" } },
  workflows: {
    "three-steps": threeSteps("bench.advance@1"),
    "three-effects": threeSteps("bench.apply@1"),
    "in-turn": {
      concurrency: { key: "${input.key}" },
      steps: {
        hold: { if: "input.holds", review: {} },
        work: { skill: "bench.advance@1", input: { id: "${input.key}", n: 0, pad: "" } },
      },
    },
    wide: {
      input: z.object({ items: z.array(Item) }),
      steps: { each: { skill: "bench.advance@1", forEach: "${input.items}", input: "${item}", concurrency: 64 } },
      output: "${size(steps.each)}",
    },
  },
});
