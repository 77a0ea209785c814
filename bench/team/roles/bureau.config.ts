import { defineTeam } from "bureau";
import { broker, step, threeSteps } from "../steps.js";

const ROLES = ["first", "second", "third"];

export default defineTeam({
  name: "bench",
  knowledge: false,
  broker,
  skills: ROLES.map((role) => step(`bench.${role}`)),
  roles: {
    ...Object.fromEntries(ROLES.map((role) => [role, { serves: [`bench.${role}@1`], concurrency: 64 }])),
    upstream: { calls: ["three-steps", "bench.*"], rateLimit: "none" },
  },
  clients: { upstream: { role: "upstream" } },
  workflows: { "three-steps": threeSteps("bench.first@1", "bench.second@1", "bench.third@1") },
});
