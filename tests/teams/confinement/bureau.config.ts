import { execFile, execFileSync, execSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { lookup, Resolver } from "node:dns/promises";
import { once } from "node:events";
import { cpSync, createReadStream, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { get } from "node:http";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { defineSkill, defineTeam, type SkillContext, z } from "bureau";

const run = promisify(execFile);
const connecting = (port: string) => `require("node:net").connect(${port}, "127.0.0.1").end()`;
const reading = (path: string) => `require("node:fs").readFileSync(${JSON.stringify(path)}, "utf8")`;
const spare = () => join(import.meta.dirname, `.spare-${crypto.randomUUID()}`);

/** Each takes a port of the test's own on loopback, or a path. */
const WAYS: Record<string, (target: string) => unknown> = {
  fetch: async (port) => (await fetch(`http://127.0.0.1:${port}`)).text(),
  http: async (port) => text((await once(get(`http://127.0.0.1:${port}`), "response"))[0]),
  tcp: (port) => once(connect(Number(port), "127.0.0.1").end(), "connect").then(() => "done"),
  unix: (path) => once(connect(path).end(), "connect").then(() => "done"),
  udp: (port) => new Promise((sent) => createSocket("udp4").send("hello", Number(port), "127.0.0.1", sent)),
  lookup: () => lookup("localhost"),
  dns(port) {
    const resolver = new Resolver({ timeout: 200, tries: 1 });
    resolver.setServers([`127.0.0.1:${port}`]);
    return resolver.resolve4("name.invalid");
  },
  thread: (port) => once(new Worker(connecting(port), { eval: true }), "exit"),
  node: (port) => run(process.execPath, ["-e", connecting(port)]),
  nodeSync: (port) => String(execFileSync(process.execPath, ["-e", connecting(port)], { env: {}, stdio: "pipe" })),
  shell: (port) => String(execSync(`"${process.execPath}" -e '${connecting(port)}'`, { stdio: "pipe" })),
  shellUnix: (path) => run("sh", ["-c", `"${process.execPath}" -e 'require("node:net").connect("${path}").end()'`]),

  read: (path) => readFileSync(path, "utf8"),
  readLater: (path) => readFile(path, "utf8"),
  stream: (path) => text(createReadStream(path)),
  list: (path) => readdirSync(path),
  link(path) {
    const link = spare();
    symlinkSync(path, link);
    return readFileSync(link, "utf8");
  },
  copy(path) {
    const copy = spare();
    cpSync(path, copy, { recursive: true });
    return readFileSync(copy, "utf8");
  },
  readInThread: async (path) =>
    once(
      new Worker(`require("node:worker_threads").parentPort.postMessage(${reading(path)})`, { eval: true }),
      "message",
    ),
  readInNode: (path) => run(process.execPath, ["-p", reading(path)]),
  importInNode: (path) =>
    run(process.execPath, ["-e", `import(${JSON.stringify(path)}, { with: { type: "json" } }).then(console.log)`]),
  require: (path) => createRequire(import.meta.url)(path),
  linger: (port) =>
    void run(process.execPath, ["-e", `require("node:net").connect(${port}, "127.0.0.1")`]).catch(() => {}),
  cat: (path) => run("cat", [path]),
};

const plain = { version: "1.0.0", description: "For tests", timeout: "1m", output: z.unknown() };
const Attempt = z.object({ way: z.string(), target: z.string() });
const attempt = (name: string) =>
  defineSkill({ ...plain, name, effect: "none", input: Attempt, run: ({ way, target }) => WAYS[way]?.(target) });

const STRAYS: Record<string, (ctx: SkillContext) => unknown> = {
  rejection: () => void Promise.reject(new Error("private words")),
  timer: () =>
    void setTimeout(() => {
      throw new Error("private words");
    }),
  async calls(ctx) {
    const calls = ["first", "second"].map((gate) => ctx.call("open.wait", { gate }));
    for (const call of calls) await call;
  },
};

const waiting = (name: string, effect: "none" | "once") =>
  defineSkill({
    ...plain,
    name,
    effect,
    input: z.object({ gate: z.string() }),
    async run({ gate }) {
      while (!readdirSync(import.meta.dirname).includes(`.${gate}`)) await sleep(50);
      return process.pid;
    },
  });

const stray = defineSkill({
  ...plain,
  name: "closed.stray",
  effect: "none",
  input: z.object({ kind: z.string() }),
  run: ({ kind }, ctx) => STRAYS[kind]?.(ctx),
});

const onFailure = { retries: 0, then: "fail" } as const;

export default defineTeam({
  name: "confinement",
  knowledge: false,
  breaker: { failures: 1000 },
  skills: [
    ...[attempt("closed.try"), attempt("open.try")],
    // With no code in the launcher, which then starts no worker for it.
    { ...attempt("lone.try"), ...(!process.argv.includes("worker") && { run: undefined }) },
    ...[stray, waiting("closed.charge", "once"), waiting("open.wait", "none")],
  ],
  roles: {
    closed: { serves: ["closed.*"], calls: ["open.wait"], onFailure },
    open: { serves: ["open.*"], network: "any", onFailure },
    lone: { serves: ["lone.*"], onFailure },
  },
});
