import { AsyncLocalStorage } from "node:async_hooks";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BureauError, defineSkill, defineTeam, type SkillContext, z } from "bureau";

type Context = SkillContext<{ dir: string }>;

/** A test's orders to a skill. */
const Job = z.object({
  tag: z.string(),
  ms: z.number().optional(),
  /** Waits, ignoring its signal, until the test makes a file of this name. */
  gate: z.string().optional(),
  /** Kills its worker, unless a file of this name is there. */
  dieUnless: z.string().optional(),
  fail: z.boolean().optional(),
  url: z.string().optional(),
  /** Gets the tag as a line. */
  file: z.string().optional(),
  value: z.unknown().optional(),
});
type Job = z.infer<typeof Job>;

/** Notes are written where no lease is looked at, as a native add-on would write them. */
const unfenced = AsyncLocalStorage.snapshot();

function note(ctx: Context, tag: string, did: string): void {
  const line = { tag, did, pid: process.pid, at: Date.now(), key: ctx.idempotencyKey, aborted: ctx.signal.aborted };
  unfenced(() => appendFileSync(join(ctx.deps.dir, ".ledger"), `${JSON.stringify(line)}\n`));
}

async function obey(job: Job, ctx: Context): Promise<unknown> {
  const isThere = (name: string): boolean => existsSync(join(ctx.deps.dir, `.${name}`));
  note(ctx, job.tag, "start");
  ctx.signal.addEventListener("abort", () => note(ctx, job.tag, "abort"));
  if (job.dieUnless && !isThere(job.dieUnless)) process.kill(process.pid, "SIGKILL");
  await sleep(job.ms ?? 0);
  for (; job.gate && !isThere(job.gate); await sleep(100)) ctx.progress("Waiting at the gate", 0.5);
  const noteCause = (error: Error): never => {
    note(ctx, job.tag, String((error.cause as { code?: string })?.code));
    throw error;
  };
  if (job.fail || (job.url && !(await fetch(job.url).catch(noteCause)).ok))
    throw new BureauError("DOWN", "The dependency is down.", { retryable: true });
  try {
    if (job.file) appendFileSync(job.file, `${job.tag}\n`);
  } catch (cause) {
    noteCause(new Error("The file was not written.", { cause }));
  }
  note(ctx, job.tag, "end");
  return job.value ?? job.tag;
}

const plain = { version: "1.0.0", input: Job, output: z.unknown(), timeout: "2m", run: obey };
const skill = (name: string, effect: "none" | "idempotent" | "once", terms = {}) =>
  defineSkill({ name, description: name, effect, ...plain, ...terms });

async function delegate({ tag, ...job }: Job, ctx: Context): Promise<unknown> {
  note(ctx, tag, "start");
  // It carries on whatever happens to its child, and never looks at its signal.
  const child = await ctx.call("read", { ...job, tag: `${tag}-child` }).catch((error) => error.code);
  const written = await ctx.call("write", { tag: `${tag}-write` }).finally(() => note(ctx, tag, "end"));
  await ctx.notify("write", { tag: `${tag}-notice`, gate: `${tag}-notice` });
  if (ctx.attempt === 1) throw new Error("The first attempt always fails.");
  return { child, written };
}

const settings = join(import.meta.dirname, "settings.json");

export default defineTeam({
  name: "durability",
  knowledge: false,
  ...(existsSync(settings) && JSON.parse(readFileSync(settings, "utf8"))),
  skills: [
    skill("read", "none"),
    skill("save", "idempotent"),
    skill("write", "once"),
    skill("cached", "none", { cache: "1h" }),
    skill("primary", "none", { fallback: "read", timeout: "500ms" }),
    skill("shaky", "idempotent"),
    skill("single", "idempotent"),
    skill("crash", "idempotent"),
    skill("crash-once", "once"),
    skill("delegate", "none", { run: delegate }),
    // With no code at first, so that the launcher starts no worker for it.
    skill("unstaffed", "none", { run: existsSync(join(import.meta.dirname, ".staffed")) ? () => null : undefined }),
  ],
  setup: Object.fromEntries(["clerk", "solo", "agent"].map((role) => [role, ({ dir }) => ({ dir })])),
  roles: {
    clerk: { serves: ["read", "save", "write", "cached", "primary", "shaky"], concurrency: 64, network: "any" },
    solo: { serves: ["single", "crash", "crash-once"], concurrency: 1 },
    agent: { serves: ["delegate"], calls: ["read", "write"], onFailure: { backoff: "10ms" } },
    vacant: { serves: ["unstaffed"] },
    upstream: { calls: ["*"] },
    throttled: { calls: ["read"], rateLimit: 0.01 },
  },
  clients: { shop: { role: "upstream" }, deaf: { role: "upstream" }, eager: { role: "throttled" } },
});
