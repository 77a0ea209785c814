import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { BrokerIdentities } from "../../bus/connection/accounts.js";
import { connectBus } from "../../bus/connection/connect.js";
import { spawnBroker } from "../../deploy/broker/process.js";
import { natsBinary } from "../support/broker.js";
import { eventually } from "../support/system.js";

/** A real server with a configuration that the test wrote, as an operator's own broker would have. */
export async function startConfigured(config: string, { jetstream = true, limits = "" } = {}) {
  const dir = await mkdtemp(join(tmpdir(), "bureau-external-"));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  const file = join(dir, "nats.conf");
  const store = jetstream ? `jetstream { store_dir: ${JSON.stringify(dir)}\n${limits} }` : "";
  await writeFile(file, `host: 127.0.0.1\nport: -1\n${store}\n${config}`);
  const server = await spawnBroker(await natsBinary(), file, join(dir, "nats.log"), false);
  onTestFinished(server.stop);
  const url = `nats://127.0.0.1:${server.port}`;
  const connect = async (seed: string) => {
    const nc = await connectBus({ url, seed, name: "test" });
    onTestFinished(() => nc.close());
    return nc;
  };
  const reload = async (next: string) => {
    await writeFile(file, `host: 127.0.0.1\nport: -1\n${store}\n${next}`);
    const reloads = async () => (await readFile(join(dir, "nats.log"), "utf8")).split("Reloaded server").length;
    for (const _ of [1, 2]) {
      const before = await reloads();
      process.kill(server.pid, "SIGHUP");
      await eventually(async () => (await reloads()) > before);
    }
  };
  return { url, port: server.port, connect, reload };
}

/** The usual way to set up NATS, which Bureau refuses: one account, with permissions for each user. */
export function sharedAccount({ gateway, roles, clients }: BrokerIdentities) {
  const users = [
    { nkey: gateway },
    ...Object.entries(roles).map(([role, nkey]) => ({
      nkey,
      permissions: { publish: [`bureau.work.${role}`, "$SYS.REQ.USER.INFO"] },
    })),
    ...Object.values(clients).map(({ publicKey }) => ({ nkey: publicKey })),
  ];
  return `accounts { BUREAU: { jetstream: enabled, users: ${JSON.stringify(users)} } }`;
}
