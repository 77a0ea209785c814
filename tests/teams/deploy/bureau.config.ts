import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineSkill, defineTeam, z } from "bureau";

const Text = z.object({ text: z.string() });
const plain = { description: "For tests", input: Text, output: Text };

/** The versions that this build has, oldest first. Its workflow uses the last. */
const versions = (process.env.STAMP_VERSIONS ?? "1.0.0").split(",");

const stamps = versions.map((version) =>
  defineSkill({
    ...plain,
    name: "stamp",
    version,
    effect: "none",
    run: ({ text }) => sleep(5, { text: `${text} ${version}` }),
  }),
);

const send = defineSkill({
  ...plain,
  name: "send",
  version: "1.0.0",
  effect: "once",
  timeout: "90s",
  run({ text }, ctx: { deps: string }) {
    appendFileSync(ctx.deps, `${text}\n`);
    return { text };
  },
});

export default defineTeam({
  name: "post",
  knowledge: process.env.WITH_KNOWLEDGE ? {} : false,
  skills: [...stamps, send],
  setup: { mailer: ({ secrets }) => secrets.LEDGER },
  roles: {
    stamper: { serves: ["stamp"], concurrency: 8, callsPerSecond: Number(process.env.STAMP_CAP) || undefined },
    mailer: { serves: ["send"], secrets: ["LEDGER"], network: "any" },
  },
  workflows: {
    post: {
      input: Text,
      steps: {
        stamp: { skill: `stamp@${versions.at(-1)}`, input: "${input}" },
        send: { skill: "send", input: "${steps.stamp}" },
      },
      output: "${steps.send}",
    },
  },
});
