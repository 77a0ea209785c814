import type { ChildProcess } from "node:child_process";

export interface RunningProcess {
  pid: number;
  exited: Promise<void>;
  stop(): Promise<void>;
}

const STOP_GRACE_MS = 15_000;

/** Asks a child to end, and kills it after a grace period, unless it may take any time. */
export async function stopChild(child: ChildProcess, exited: Promise<void>, mayLinger = false): Promise<void> {
  child.kill();
  const timer = mayLinger ? undefined : setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS);
  await exited;
  clearTimeout(timer);
}
