// The team that the release ran. bureau.lock holds the hashes of these skills' text, so do not edit them.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BureauError, defineAgent, defineSkill, defineTeam, z } from "bureau";

const Job = z.object({ text: z.string(), ms: z.number().optional(), sure: z.number().optional() });
const Text = z.object({ text: z.string() });

const skill = (name, effect, run, terms = {}) =>
  defineSkill({ name, version: "1.0.0", description: name, effect, input: Job, output: Text, run, ...terms });

async function echo({ text, ms = 0, sure }, ctx) {
  await sleep(ms);
  if (sure) ctx.setConfidence(sure);
  return { text };
}

const busy = () => new BureauError("BUSY", "Try again.", { retryable: true });

const skills = [
  skill("text.echo", "none", echo),
  skill("text.cached", "none", echo, { cache: "1h" }),
  skill("text.length", "none", ({ text }) => ({ text: String(text.length) })),
  skill("text.flaky", "idempotent", ({ text }, ctx) => (ctx.attempt === 1 ? Promise.reject(busy()) : { text })),
  skill("text.down", "none", ({ text }) => (text === "up" ? { text } : Promise.reject(busy()))),
  skill("text.refuse", "none", () => Promise.reject(new BureauError("OUT_OF_STOCK", "There is none left."))),
  skill("text.check", "none", ({ text }) => ({ valid: text.startsWith("good"), errors: [] }), { output: z.unknown() }),
  skill("text.copy", "none", async ({ file }, ctx) => ({ file: await ctx.writeBlob(await ctx.readBlob(file)) }), {
    input: z.object({ file: z.object({ $blob: z.string(), bytes: z.number() }) }),
    output: z.object({ file: z.object({ $blob: z.string(), bytes: z.number() }) }),
  }),
  // Its role has workers, and they lack its code.
  skill("text.missing", "none", undefined),
  skill("stock.hold", "idempotent", echo),
  skill("stock.release", "idempotent", echo),
  skill("card.charge", "once", echo),
  skill("card.crash", "once", () => process.kill(process.pid, "SIGKILL")),
  skill("desk.relay", "none", async (input, ctx) => {
    const answer = await ctx.call("text.echo@1", input);
    if (ctx.attempt === 1) throw busy();
    return answer;
  }),
  skill("desk.delegate", "none", ({ text }, ctx) => ctx.call("approval", { text })),
  skill("desk.forgive", "none", (input, ctx) => ctx.call("doomed", input).catch(({ code }) => ({ text: code }))),
  skill("archive.file", "none", echo),
  // Its role has no worker until a test gives it one, so its tasks stay queued.
  skill("mail.post", "idempotent", existsSync(join(import.meta.dirname, ".staffed")) ? echo : undefined),
  defineAgent({
    name: "agent.advise",
    version: "1.0.0",
    description: "Advises",
    instructions: "Look in the archive, then answer.",
    model: "scripted",
    input: Text,
    output: z.string(),
  }),
];

const text = { text: "${input.text}" };
const hold = { skill: "stock.hold@1", input: "${input}", compensate: { skill: "stock.release@1", input: text } };
const review = (terms) => ({ review: { message: "Is this right?", ...terms }, input: text });

/** The stand-in model's address, and the settings of one stage of the making. */
const {
  endpoint,
  tier = "gold",
  ...settings
} = JSON.parse(readFileSync(join(import.meta.dirname, "stage.json"), "utf8"));

export default defineTeam({
  name: "pinned",
  // No waiting run may pass its deadline while this folder is kept.
  deadline: "100y",
  breaker: { failures: 2, openFor: "1s" },
  broker: { queuedTasksMax: 3, queuedOutcomesMax: 1 },
  models: { scripted: { endpoint, model: "scripted" } },
  pin: { "/policy/warranty.md": "documents/warranty.md" },
  ...settings,
  skills,
  roles: {
    clerk: {
      serves: ["text.*", "stock.*", "card.*"],
      onFailure: { retries: 0, then: "fail" },
    },
    desk: {
      serves: ["desk.*"],
      calls: ["text.echo@1", "approval", "doomed"],
      onFailure: { retries: 1, backoff: "10ms" },
    },
    adviser: { serves: ["agent.*"], calls: ["archive.file@1"] },
    archivist: { serves: ["archive.*"] },
    mailroom: { serves: ["mail.*"] },
    shop: { calls: ["*"], knowledge: { read: ["/policy/"] }, may: ["act-on-behalf"] },
    kiosk: { calls: ["text.echo@1"], rateLimit: 0.001 },
  },
  clients: { shop: { role: "shop", attributes: { tier } }, kiosk: { role: "kiosk" } },
  policies: [{ name: "no-gifts", skills: ["card.charge"], require: [{ cel: 'input.text != "gift"' }] }],
  workflows: {
    order: {
      input: { items: "array" },
      steps: {
        pack: { forEach: "input.items", skill: "text.echo@1", input: { text: "${item}" } },
        wrap: { if: "size(input.items) > 9", skill: "text.echo@1", input: { text: "wrapped" } },
        pay: { skill: "card.charge@1", input: { text: "${steps.pack[0].text}" } },
      },
      output: "${steps.pay}",
    },
    doomed: { steps: { hold, ship: { skill: "text.refuse@1", input: text, needs: ["hold"] } } },
    approval: {
      steps: {
        hold,
        check: { ...review({ escalateAfter: "1ms" }), needs: ["hold"] },
        pay: { skill: "card.charge@1", input: "${steps.check.value}" },
      },
      output: "${steps.pay}",
    },
    expiring: { steps: { check: review({ expiresAfter: "30s" }) } },
    patient: {
      steps: { send: { skill: "text.flaky@1", input: text, onFailure: { retries: 1, backoff: "25s" } } },
      output: "${steps.send}",
    },
    unsure: {
      steps: {
        guess: { skill: "text.echo@1", input: "${input}", minConfidence: 0.9, onFailure: { then: "review" } },
      },
      output: "${steps.guess}",
    },
    hurried: { deadline: "3s", steps: { wait: { skill: "text.missing@1", input: text } } },
    mailing: {
      steps: { post: { forEach: "input.items", skill: "mail.post@1", input: { text: "${item}" } } },
      output: "${steps.post}",
    },
    brief: {
      steps: {
        draft: { skill: "text.echo@1", input: text },
        check: {
          skill: "text.check@1",
          input: "${steps.draft}",
          checks: { draft: "draft", revisions: 1, restoreKey: "brief" },
        },
      },
      output: "${steps.draft}",
    },
    // The built-in `ingest`, without its deadline of six hours.
    shelve: {
      steps: {
        parse: { skill: "document.parse@1", input: { name: "${input.path}", file: "${input.file}" } },
        index: {
          skill: "knowledge.index@1",
          input: {
            path: "${input.path}",
            original: "${input.file}",
            parsed: "${steps.parse.parsed}",
            reading: "${steps.parse.reading}",
            trust: "internal",
          },
        },
      },
      output: "${steps.index}",
    },
    refund: {
      input: { order: "string" },
      steps: { pay: { skill: "card.charge@1", input: { text: "Refunded ${input.order}" } } },
      output: "${steps.pay}",
      chat: {
        title: "refund an order",
        phrases: ["I want a refund", "refund my order", "give me my money back", "我要退款"],
        inputs: { order: { pattern: "A\\d{4}", ask: "Which order?" } },
        confirm: "Refund ${input.order}?",
      },
    },
  },
});
