import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import PQueue from "p-queue";
import { accountsOf, type BrokerIdentities } from "../../bus/connection/accounts.js";
import { ROUTE_PINGS } from "../../bus/connection/cluster.js";
import { connectBus } from "../../bus/connection/connect.js";
import { createNatsKey } from "../../bus/connection/keys.js";
import { codedError } from "../../contracts/errors/errors.js";
import { diskOf } from "../../gateway/health/storage.js";
import { claimBrokerFolder, recordBroker } from "./folder.js";
import { type BrokerProcess, spawnBroker } from "./process.js";

interface ClusterOptions {
  name: string;
  serverName: string;
  /** This member's route port. */
  port: number;
  /** The members' route addresses, as `nats://127.0.0.1:PORT`. Its own may be among them. */
  routes: string[];
  /** Behind a proxy: the `HOST:PORT` that it gives the other members as its own. Clients are then told of no server. */
  advertise?: string;
}

export interface BrokerOptions {
  binary: string;
  dir: string;
  /** 0 picks a free port. */
  port: number;
  identities: BrokerIdentities;
  /** Flush to disk before each acknowledgement, as it does by default. */
  syncAlways?: boolean;
  cluster?: ClusterOptions;
  /** Bureau adds its settings for Go to these. Without them, the server has this process's variables as they are. */
  env?: NodeJS.ProcessEnv;
}

export interface Broker extends BrokerProcess {
  url: string;
  /** When this resolves, new keys work and removed keys are disconnected. */
  reload(identities: BrokerIdentities): Promise<void>;
}

const HOST = "127.0.0.1";
const REQUEST_TIMEOUT_MS = 30_000;

/** Starts a nats-server on loopback, with its configuration, log and JetStream files under `dir`. */
export async function startBroker(options: BrokerOptions): Promise<Broker> {
  const dir = resolve(options.dir);
  const file = join(dir, "nats.conf");
  // The launcher's own key, in the system account. Unlike a signal, a request tells when a reload is done.
  const { seed, publicKey } = createNatsKey();
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const { sizeBytes } = await diskOf(dir);
  const configure = (identities: BrokerIdentities): Promise<void> =>
    writeFile(file, renderConfig({ ...options, dir, identities }, publicKey, sizeBytes), { mode: 0o600 });

  await claimBrokerFolder(dir);
  await configure(options.identities);
  const server = await spawnBroker(options.binary, file, join(dir, "nats.log"), Boolean(options.cluster), options.env);
  const url = `nats://${HOST}:${server.port}`;
  try {
    await recordBroker(dir, { url, seed, pid: server.pid });
    if (!options.cluster) await ask(url, seed, "HEALTHZ", { "js-enabled-only": true });
  } catch (error) {
    await server.stop();
    throw error;
  }

  const reloads = new PQueue({ concurrency: 1 });
  const reload = (identities: BrokerIdentities): Promise<void> =>
    reloads.add(async () => {
      await configure(identities);
      // After one reload a new account's users can connect, but its imports have no responders.
      await ask(url, seed, "RELOAD");
      await ask(url, seed, "RELOAD");
    });
  return { ...server, url, reload };
}

/** The server's configuration language includes JSON. */
function renderConfig(
  { dir, port, identities, syncAlways = true, cluster }: BrokerOptions,
  systemKey: string,
  diskBytes: number,
): string {
  const accounts = accountsOf(identities, "SYS");
  const config = {
    host: HOST,
    port: port === 0 ? -1 : port,
    // Its own limit would be a share of what is free at its start, and stay so. The gateway follows the free space.
    jetstream: { store_dir: dir, max_file_store: diskBytes, ...(syncAlways && { sync_interval: "always" }) },
    ...(cluster && {
      server_name: cluster.serverName,
      cluster: {
        name: cluster.name,
        host: HOST,
        port: cluster.port,
        routes: cluster.routes,
        ...ROUTE_PINGS,
        ...(cluster.advertise && { advertise: cluster.advertise, no_advertise: true }),
      },
    }),
    system_account: "SYS",
    accounts: { ...accounts, SYS: { ...accounts.SYS, users: [{ nkey: systemKey }] } },
  };
  return JSON.stringify(config, null, 2);
}

async function ask(url: string, seed: string, verb: "HEALTHZ" | "RELOAD", body: object = {}): Promise<void> {
  const nc = await connectBus({ url, seed, name: "launcher" });
  try {
    const subject = `$SYS.REQ.SERVER.${nc.info?.server_id}.${verb}`;
    const reply = await nc.request(subject, JSON.stringify(body), { timeout: REQUEST_TIMEOUT_MS });
    const { error, data } = reply.json<{ error?: { description: string }; data?: { error?: string } }>();
    const problem = error?.description ?? data?.error;
    const code = verb === "RELOAD" ? "BROKER_RELOAD_FAILED" : "BROKER_START_FAILED";
    if (problem) throw codedError(code, `nats-server reports: ${problem}`);
  } finally {
    await nc.close();
  }
}
