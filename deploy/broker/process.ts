import { type ChildProcess, spawn } from "node:child_process";
import { createWriteStream } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { createInterface } from "node:readline";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import { type RunningProcess, stopChild } from "../running-process.js";

export interface BrokerProcess extends RunningProcess {
  port: number;
  /** Resolves when a write has failed. The server then stays up, and writes no more to that stream. */
  stalled: Promise<void>;
}

const LINES_KEPT = 10;
const WRITE_FAILED = /\[(ERR|WRN)\].*(critical write error|no space left on device|will be DISABLED)/i;

// Being in process groups of their own, brokers would outlive a launcher that crashes.
const running = new Set<ChildProcess>();
process.once("exit", () => {
  for (const child of running) child.kill();
});

/**
 * The server keeps a subject for each run in memory, and each garbage collection walks them all. So it collects a
 * quarter as often as Go would, until it has half of the machine's memory.
 */
function withGoSettings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  // A stream that waits for its disk holds on to one of Go's processors for a while, and three streams do so at once.
  const GOMAXPROCS = String(Math.max(8, availableParallelism()));
  return { GOMAXPROCS, GOGC: "400", GOMEMLIMIT: String(Math.floor(memoryBytes / 2)), ...env };
}

/** Resolves when the server listens, and for a cluster member also on its route port. */
export function spawnBroker(
  binary: string,
  config: string,
  logFile: string,
  clustered: boolean,
  env?: NodeJS.ProcessEnv,
): Promise<BrokerProcess> {
  // Detached, so that Ctrl-C reaches only the launcher, which stops the broker after the workers have drained.
  const child = spawn(binary, ["--config", config], {
    env: env && withGoSettings(env),
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", "pipe"],
  });
  running.add(child);
  const log = createWriteStream(logFile, { flags: "a", mode: 0o600 }).on("error", () => {});
  const exited = new Promise<void>((resolve) => {
    child.once("close", () => {
      running.delete(child);
      log.end(resolve);
    });
  });
  const stop = (): Promise<void> => stopChild(child, exited);

  const lines = createInterface({ input: child.stderr });
  const stalled = new Promise<void>((resolve) => lines.on("line", (line) => WRITE_FAILED.test(line) && resolve()));

  return new Promise((resolve, reject) => {
    const recent: string[] = [];
    let port = 0;
    let routing = !clustered;
    child.on("error", (error) => recent.push(error.message));
    lines.on("line", (line) => {
      log.write(`${line}\n`);
      if (recent.push(line) > LINES_KEPT) recent.shift();
      port ||= Number(/Listening for client connections on \S+:(\d+)/.exec(line)?.[1] ?? 0);
      routing ||= line.includes("Listening for route connections");
      if (port && routing && child.pid) resolve({ pid: child.pid, port, exited, stalled, stop });
    });
    void exited.then(() => reject(startFailure(recent.join("\n"))));
  });
}

function startFailure(output: string): BureauError {
  const busy = /listen tcp \S+:(\d+): bind: (?:address already in use|Only one usage)/.exec(output)?.[1];
  if (!busy) return codedError("BROKER_START_FAILED", `nats-server did not start:\n${output}`);
  const message = `The broker cannot listen on port ${busy}, which is in use. Stop what uses it, or choose another port.`;
  return codedError("PORT_IN_USE", message, { details: { port: Number(busy) } });
}
