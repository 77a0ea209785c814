import { setFlagsFromString } from "node:v8";
import type { ChildReport } from "../../deploy/dev/child.js";
import { endGroupOf } from "../../deploy/dev/process-group.js";

/** False when no launcher started this process. */
export function tellLauncher(report: ChildReport): Promise<boolean> {
  return new Promise((resolve) =>
    process.send && process.connected ? process.send(report, () => resolve(true)) : resolve(false),
  );
}

/** Resolves on the first signal to stop. A second Ctrl-C ends the process at once. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    process.on("SIGTERM", resolve).on("SIGHUP", resolve);
    // npm passes the terminal's own Ctrl-C on, so one key press can arrive twice.
    let firstAt: number | undefined;
    process.on("SIGINT", () => {
      firstAt ??= Date.now();
      if (Date.now() - firstAt > 500) process.exit(130);
      resolve();
    });
  });
}

export interface Service {
  url?: string;
  /** Rejects if it ends by itself. */
  failure?: Promise<never>;
  stop(): Promise<void>;
}

/** Runs a gateway or a worker until it is told to stop, or its launcher dies. */
export async function runService(start: () => Promise<Service>): Promise<void> {
  // Left alone, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  process.once("disconnect", () => {
    endGroupOf(process.pid);
    process.exit(1);
  });
  const stopping = stopRequested();
  const service = await Promise.race([start(), stopping]);
  if (!service) return;
  await Promise.race([
    tellLauncher({ ready: true, url: service.url }).then(() => stopping),
    service.failure ?? stopping,
  ]);
  await service.stop();
}
