import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectBus } from "#dist/bus/connection/connect.js";
import { provision, provisionSettingsOf } from "#dist/bus/provision/provision.js";
import { Deployer, identitiesOf } from "#dist/deploy/apply.js";
import { startBroker } from "#dist/deploy/broker/broker.js";
import { findNatsServer } from "#dist/deploy/broker/nats-binary.js";
import { startChild } from "#dist/deploy/dev/child.js";
import { Keyring } from "#dist/deploy/keyring.js";
import { loadTeam } from "#dist/team/load.js";

const TEAM_DIR = import.meta.dirname;

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** One process, which can be killed and started again. `running` is unset while it is down. */
class Member {
  constructor(launch) {
    this.launch = launch;
  }

  async start() {
    const running = await this.launch();
    this.running = running;
    void running.exited.then(() => {
      if (this.running === running) this.hasDiedUnasked = true;
    });
  }

  async crash(downMs) {
    const { pid, exited } = this.running;
    this.running = undefined;
    process.kill(pid, "SIGKILL");
    await exited;
    await sleep(downMs);
    await this.start();
  }

  async stop() {
    const { running } = this;
    this.running = undefined;
    await running?.stop();
  }
}

/** A 3-node cluster or a lone broker, 2 gateways and 2 workers for each of the 2 roles, on loopback and under `dir`. */
export class Fleet {
  members = { broker: [], gateway: [], worker: [] };

  constructor(dir, ledger) {
    this.dir = dir;
    this.ledger = ledger;
    this.keyring = new Keyring(join(dir, "keys"));
  }

  get gatewayUrls() {
    return this.members.gateway.flatMap(({ running }) => running?.url ?? []);
  }

  async start() {
    const team = await loadTeam(TEAM_DIR);
    await this.startBrokers(identitiesOf(team.manifest, this.keyring), team.manifest.settings.broker);
    await this.deploy(team);
    const child = (args, seed) => {
      const env = {
        NATS_URL: this.natsUrl,
        BUREAU_NATS_SEED: seed,
        BUREAU_LOG_LEVEL: "error",
        LEDGER: this.ledger,
        CHAOS_BROKERS: process.env.CHAOS_BROKERS,
      };
      return new Member(() => startChild([...args, "--config", TEAM_DIR], env));
    };
    this.members.gateway = [0, 1].map((at) =>
      child(["gateway", "--port", "0", "--data", join(this.dir, `gateway-${at}`)], this.keyring.gateway()),
    );
    this.members.worker = ["cashier", "cashier", "clerk", "clerk"].map((role) =>
      child(["worker", "--role", role, "--data", this.dir], this.keyring.role(role)),
    );
    await Promise.all([...this.members.gateway, ...this.members.worker].map((member) => member.start()));
  }

  async startBrokers(identities, { replicas, fsync }) {
    const binary = await findNatsServer({ path: process.env.PATH ?? "", env: process.env });
    const ports = await freePorts(6);
    const addresses = ports.map((port) => `nats://127.0.0.1:${port}`);
    this.natsUrl = addresses.slice(0, replicas).join(",");
    this.members.broker = Array.from({ length: replicas }, (_, at) => {
      const cluster = { name: "chaos", serverName: `node-${at}`, port: ports[at + 3], routes: addresses.slice(3) };
      const dir = join(this.dir, cluster.serverName);
      const options = { binary, dir, port: ports[at], identities, syncAlways: fsync === "always" };
      return new Member(() => startBroker(replicas > 1 ? { ...options, cluster } : options));
    });
    for (const member of this.members.broker) await member.start();
  }

  async deploy(team) {
    const nc = await connectBus({ url: this.natsUrl, seed: this.keyring.gateway(), name: "chaos" });
    try {
      // This waits for the cluster to elect its leaders, which opening a deployer does not.
      await provision(nc, provisionSettingsOf(team.manifest));
      await (await Deployer.open(nc)).apply(team, this.keyring, "chaos");
    } finally {
      await nc.close();
    }
  }

  async stop() {
    for (const kind of ["worker", "gateway", "broker"])
      await Promise.all(this.members[kind].map((member) => member.stop()));
  }
}
