import { type ChildProcess, type ForkOptions, fork } from "node:child_process";
import { createRequire } from "node:module";
import { BureauError, codedError, type Failure } from "../../contracts/errors/errors.js";
import { namespacePrefix } from "../../workers/confinement/namespaces.js";
import { type AllowedSockets, proxySockets } from "../../workers/confinement/socket-proxy.js";
import type { Confinement } from "../../workers/confinement/terms.js";
import { type RunningProcess, stopChild } from "../running-process.js";
import { endGroupOf } from "./process-group.js";

/** What a gateway or a worker tells the launcher that started it. */
export type ChildReport = { ready: true; url?: string } | { ready: false; error: Failure };

interface ChildOptions {
  signal?: AbortSignal;
  /** For a worker. */
  confined?: { terms: Confinement; sockets: AllowedSockets };
  /** It does this process's own job: it shares its output and its signals, and may take any time to stop. */
  isForeground?: boolean;
}

function launch(args: string[], env: ForkOptions["env"], { confined, isForeground }: ChildOptions): ChildProcess {
  const main = createRequire(import.meta.url).resolve("#dist/cli/main.js");
  const node = [process.execPath, ...(isForeground ? process.execArgv : [])];
  const [execPath, ...execArgv] =
    confined?.terms.isolation === "namespaces" ? [...namespacePrefix(confined.terms), ...node] : node;
  const terms = confined ? ["--confined", JSON.stringify(confined.terms)] : [];
  // Detached, so that Ctrl-C reaches only the launcher, which stops its children in order. Their output goes to its log.
  const stdio: ForkOptions["stdio"] = ["ignore", isForeground ? 1 : 2, 2, "ipc"];
  const child = fork(main, [...args, ...terms], { env, execPath, execArgv, detached: !isForeground, stdio });
  if (confined) proxySockets(child, confined.sockets);
  if (!isForeground) child.once("exit", () => endGroupOf(child.pid));
  return child;
}

/** Runs one of Bureau's own commands as a child, which ends by itself if the launcher dies. */
export function startChild(
  args: string[],
  env: NodeJS.ProcessEnv,
  options: ChildOptions = {},
): Promise<RunningProcess & { url?: string }> {
  const { signal, isForeground } = options;
  const child = launch(args, env, options);
  const exited = new Promise<void>((resolve) => child.once("exit", () => resolve()).once("error", () => resolve()));
  const giveUp = (): boolean => child.kill("SIGKILL");
  const stop = (): Promise<void> => stopChild(child, exited, isForeground);
  signal?.addEventListener("abort", giveUp);
  return new Promise<RunningProcess & { url?: string }>((resolve, reject) => {
    let error = codedError("PROCESS_DIED", `\`bureau ${args.slice(0, 3).join(" ")}\` ended before it was ready.`);
    child.on("message", (report: ChildReport | null) => {
      if (report?.ready) resolve({ pid: child.pid ?? 0, url: report.url, exited, stop });
      else if (report?.error) error = BureauError.from(report.error);
    });
    void exited.then(() => reject(error));
  }).finally(() => signal?.removeEventListener("abort", giveUp));
}
