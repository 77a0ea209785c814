import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BureauError, defineSkill, defineTeam, z } from "bureau";

const Amount = z.object({ amount: z.number() });

const quote = defineSkill({
  name: "refund.quote",
  version: "1.0.0",
  description: "Prices a refund",
  effect: "none",
  input: z.object({ order: z.string() }),
  output: Amount.extend({ order: z.string() }),
  run: ({ order }) => ({ order, amount: 120 }),
});

const pay = defineSkill({
  name: "refund.pay",
  version: "1.0.0",
  description: "Pays a refund, and fails while the file `needs` is missing",
  effect: "none",
  input: Amount.extend({ needs: z.string().optional() }),
  output: Amount,
  run({ amount, needs }) {
    if (needs && !existsSync(needs)) throw new BureauError("BANK_CLOSED", "The bank is closed.", { retryable: true });
    return { amount };
  },
});

const wire = defineSkill({
  name: "refund.wire",
  version: "1.0.0",
  description: "Wires the money",
  effect: "once",
  input: z.object({}),
  output: z.object({}),
  run: () => ({}),
});

const write = defineSkill({
  name: "note.write",
  version: "1.0.0",
  description: "Gives its text back as Markdown, once the file `gate` exists",
  effect: "none",
  timeout: "5m",
  input: z.object({ text: z.string(), gate: z.string() }),
  output: z.object({ markdown: z.string() }),
  async run({ text, gate }, ctx) {
    while (!existsSync(gate)) {
      ctx.progress("Sharpening the pencil");
      await sleep(200, undefined, { signal: ctx.signal });
    }
    return { markdown: text.replace(/^.*\n/, "") };
  },
});

export default defineTeam({
  name: "console",
  skills: [quote, pay, wire, write],
  roles: {
    clerk: { serves: ["refund.*", "note.*"], onFailure: { retries: 0, then: "fail" } },
    customer: { calls: ["ask"], knowledge: { read: ["/"] } },
  },
  clients: { customer: { role: "customer" } },
  workflows: {
    refund: {
      input: z.object({ order: z.string() }),
      steps: {
        quote: { skill: "refund.quote@1", input: { order: "${input.order}" } },
        approve: { review: { message: "Pay this back?" }, input: "${steps.quote}" },
        pay: { skill: "refund.pay@1", input: { amount: "${steps.approve.value.amount}" } },
      },
      output: "${steps.pay}",
    },
    stocktake: { schedule: { cron: "0 9 29 2 *", as: "admin" }, steps: {} },
    wire: {
      steps: { send: { skill: "refund.wire@1" }, check: { review: { message: "Did it arrive?" }, needs: ["send"] } },
    },
    note: {
      input: z.object({ text: z.string() }),
      steps: { write: { skill: "note.write@1", input: { text: "${input.text}", gate: "gate" } } },
      output: "${steps.write}",
      chat: { title: "write a note", phrases: ["write a note", "write this note down"], message: "text" },
    },
  },
});
