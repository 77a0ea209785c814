import { appendFileSync } from "node:fs";
import { defineSkill, defineTeam, z } from "bureau";

const Line = z.object({ line: z.string() });

/** The ledger is a plain file outside the system, which refuses no repeat. */
const book = defineSkill({
  name: "book",
  version: "1.0.0",
  description: "For tests",
  effect: "once",
  input: Line,
  output: Line,
  run({ line }, ctx: { deps: string }) {
    appendFileSync(ctx.deps, `${line}\n`);
    return { line };
  },
});

export default defineTeam({
  name: "schedules",
  knowledge: false,
  audit: process.env.KEEP_RUNS ? { keepRuns: process.env.KEEP_RUNS, checkpointEvery: "200ms" } : {},
  skills: [book],
  setup: { clerk: ({ secrets }) => secrets.LEDGER },
  roles: {
    clerk: { serves: ["book"], secrets: ["LEDGER"], network: "any" },
    portal: { calls: ["beat", "vetted"] },
  },
  clients: { portal: { role: "portal" } },
});
