import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../contracts/errors/errors.js";
import type { Logger } from "../../telemetry/log.js";
import type { RunningProcess } from "../running-process.js";

/** Resolves when the process is ready. When `signal` aborts first, it ends the process and rejects. */
type Starter = (signal: AbortSignal) => Promise<RunningProcess>;

interface Supervised {
  version: string;
  stopper: AbortController;
  running?: RunningProcess;
  watched?: Promise<void>;
}

const RESTART_MS = { first: 100, most: 5000 };
const STEADY_MS = 2000;

/** Keeps named processes running. */
export class Supervisor {
  private readonly processes = new Map<string, Supervised>();

  constructor(
    private readonly log: Logger,
    private readonly onChange: () => void,
  ) {}

  get names(): string[] {
    return [...this.processes.keys()];
  }

  get pids(): Record<string, number> {
    return Object.fromEntries(
      [...this.processes].flatMap(([name, { running }]) => (running ? [[name, running.pid]] : [])),
    );
  }

  /** Starts the process, or replaces one of another version. Rejects if its first start fails, and keeps trying all the same. */
  async keep(name: string, version: string, start: Starter): Promise<void> {
    if (this.processes.get(name)?.version === version) return;
    await this.stop(name);
    const supervised: Supervised = { version, stopper: new AbortController() };
    this.processes.set(name, supervised);
    const first = start(supervised.stopper.signal);
    supervised.watched = this.watch(name, supervised, first, start);
    await first;
  }

  async stop(name: string): Promise<void> {
    const supervised = this.processes.get(name);
    supervised?.stopper.abort();
    await supervised?.running?.stop();
    await supervised?.watched;
    this.processes.delete(name);
  }

  private async watch(
    name: string,
    supervised: Supervised,
    first: Promise<RunningProcess>,
    start: Starter,
  ): Promise<void> {
    const { signal } = supervised.stopper;
    for (let starting = first, pause = RESTART_MS.first; ; starting = start(signal)) {
      try {
        supervised.running = await starting;
        const startedAt = Date.now();
        this.onChange();
        await (signal.aborted ? supervised.running.stop() : supervised.running.exited);
        if (!signal.aborted) this.log.warn({ process: name }, "A process died, and is started again");
        if (Date.now() - startedAt > STEADY_MS) pause = RESTART_MS.first;
      } catch (error) {
        if (!signal.aborted && starting !== first)
          this.log.error({ process: name, reason: messageOf(error) }, "A process cannot start");
        pause *= 2;
      }
      supervised.running = undefined;
      this.onChange();
      pause = Math.min(pause * 1.5, RESTART_MS.most);
      await sleep(pause, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
    }
  }
}
