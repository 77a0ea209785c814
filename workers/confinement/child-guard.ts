import childProcess, { ChildProcess } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import threads from "node:worker_threads";
import { lapseOfCaller } from "./fence.js";
import { networkRefusal } from "./network-guard.js";
import { type Confinement, TERMS_KEY } from "./terms.js";
import { wrap } from "./wrap.js";

/** The module that puts a new thread or Node process under the same guard. */
function preloadFile(): string {
  return createRequire(import.meta.url).resolve("#dist/workers/confinement/preload.js");
}

function requireLease(): void {
  const lapse = lapseOfCaller();
  if (lapse) throw lapse;
}

/** What to put before a program's arguments. Throws for a program that nothing could hold. */
function flagsFor(program: unknown, terms: Confinement): string[] {
  requireLease();
  // Neither a namespace nor a container holds a program to a list of addresses.
  if (terms.isolation !== "guard" && !Array.isArray(terms.network)) return [];
  if (program === process.execPath || program === "node")
    return [`--import=${pathToFileURL(preloadFile())}?${encodeURIComponent(JSON.stringify(terms))}`];
  const refusal = networkRefusal(terms, "has no network, and on this machine a program that it starts would have");
  if (refusal) throw refusal;
  return [];
}

/** Passes the guard on to threads and to Node processes. */
export function guardChildren(terms: Confinement): void {
  // Every way to start a program without waiting ends here.
  wrap(ChildProcess.prototype, ["spawn"], (proceed, args) => {
    const options = args[0] as { file: string; args: string[] };
    options.args.splice(1, 0, ...flagsFor(options.file, terms));
    return proceed(args);
  });
  wrap(childProcess, ["spawnSync", "execFileSync"], (proceed, [program, ...rest]) => {
    const usesShell = rest.some((arg) => (arg as { shell?: unknown } | undefined)?.shell);
    const flags = flagsFor(usesShell ? "sh" : program, terms);
    const [list, ...options] = Array.isArray(rest[0]) || rest[0] == null ? rest : [[], ...rest];
    return proceed([program, [...flags, ...((list ?? []) as string[])], ...options]);
  });
  wrap(childProcess, ["execSync"], (proceed, args) => {
    flagsFor("sh", terms);
    return proceed(args);
  });
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [source, options = {}], target) {
      requireLease();
      threads.setEnvironmentData(TERMS_KEY, terms);
      // `--import` would pass over a thread whose code is given as text.
      const execArgv = [`--require=${preloadFile()}`, ...(options.execArgv ?? [])];
      return Reflect.construct(Worker, [source, { ...options, execArgv }], target);
    },
  });
}
