import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { connectBus } from "../../bus/connection/connect.js";
import { codedError } from "../../contracts/errors/errors.js";
import { orElse } from "../../contracts/values/functions.js";

const BrokerRecord = z.object({
  format: z.literal(1),
  url: z.string(),
  seed: z.string(),
  pid: z.number().int().positive(),
  launcherPid: z.number().int().positive(),
});
type BrokerRecord = z.infer<typeof BrokerRecord>;

const FILE = "broker.json";
const EXIT_WAIT_MS = 5_000;

export function recordBroker(dir: string, broker: Pick<BrokerRecord, "url" | "seed" | "pid">): Promise<void> {
  const record: BrokerRecord = { format: 1, ...broker, launcherPid: process.pid };
  return writeFile(join(dir, FILE), JSON.stringify(record), { mode: 0o600 });
}

/**
 * nats-server does not lock its files, and two servers on one folder would corrupt them.
 * A broker whose launcher was killed is stopped. One whose launcher lives is left alone, and this start is refused.
 */
export async function claimBrokerFolder(dir: string): Promise<void> {
  const last = await readFile(join(dir, FILE), "utf8")
    .then((text) => BrokerRecord.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!last || !send(last.pid, 0) || !(await knowsItsKey(last))) return;
  if (send(last.launcherPid, 0)) {
    throw codedError("BROKER_ALREADY_RUNNING", `A broker (process ${last.pid}) already uses ${dir}.`);
  }
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    const deadline = Date.now() + EXIT_WAIT_MS;
    if (!send(last.pid, signal)) return;
    while (send(last.pid, 0) && Date.now() < deadline) await sleep(25);
  }
}

/** Process ids are reused, but only that broker accepts the key that was made for it. */
async function knowsItsKey({ url, seed }: BrokerRecord): Promise<boolean> {
  const nc = await connectBus({ url, seed, name: "launcher" }).catch(() => undefined);
  const checked = nc?.info?.auth_required === true;
  await nc?.close();
  return checked;
}

/** False when there is no such process. Signal 0 only asks. */
function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  return orElse(() => process.kill(pid, signal), false);
}
