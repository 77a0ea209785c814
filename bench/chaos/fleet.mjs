import { execFile } from "node:child_process";
import { once } from "node:events";
import { copyFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { jetstreamManager } from "@nats-io/jetstream";
import { connectBus } from "#dist/bus/connection/connect.js";
import { provision, provisionSettingsOf } from "#dist/bus/provision/provision.js";
import { Deployer, identitiesOf } from "#dist/deploy/apply.js";
import { startBroker } from "#dist/deploy/broker/broker.js";
import { findNatsServer } from "#dist/deploy/broker/nats-binary.js";
import { startChild } from "#dist/deploy/dev/child.js";
import { Keyring } from "#dist/deploy/keyring.js";
import { loadTeam } from "#dist/team/load.js";
import { Disk } from "./disk.mjs";
import { Network } from "./network.mjs";

const TEAM_DIR = import.meta.dirname;
/** The images are sparse, and the broker sets room aside for its queues. */
const DISK_MB = 16_384;

const urlOf = (port) => `nats://127.0.0.1:${port}`;

/** From below the range that the system gives to outgoing connections, one of which could take a dead broker's port. */
async function freePorts(count) {
  const servers = [];
  while (servers.length < count) {
    const server = createServer().listen(20_000 + Math.floor(Math.random() * 10_000), "127.0.0.1");
    await once(server, "listening").then(
      () => servers.push(server),
      () => {},
    );
  }
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** One process, on a machine of its own as far as faults go. `running` is unset while it is down. */
class Member {
  constructor(name, dir) {
    this.name = name;
    this.dir = join(dir, name);
    this.clockFile = `${this.dir}.clock`;
  }

  async start() {
    const running = await this.launch();
    this.running = running;
    void running.exited.then(() => {
      if (this.running === running) this.hasDiedUnasked = true;
    });
  }

  signal(name) {
    process.kill(this.running.pid, name);
  }

  async isFrozen() {
    const { stdout } = await promisify(execFile)("ps", ["-o", "state=", "-p", String(this.running.pid)]);
    return stdout.trim().startsWith("T");
  }

  async setClock(offsetMs) {
    await writeFile(this.clockFile, String(offsetMs));
    this.signal("SIGUSR2");
  }

  async kill() {
    const { running } = this;
    this.running = undefined;
    if (running && !this.hasDiedUnasked) process.kill(running.pid, "SIGKILL");
    await running?.exited;
  }

  async restart() {
    const { running } = this;
    this.running = undefined;
    await running.stop();
    await this.start();
  }
}

/** A 3-node cluster or a lone broker, 2 gateways and 2 workers for each of the 2 roles, on loopback and under `dir`. */
export class Fleet {
  network = new Network();

  constructor(dir, { brokers, fsync, hasDisks }) {
    const members = (kind, count) => Array.from({ length: count }, (_, at) => new Member(`${kind}-${at}`, dir));
    this.dir = dir;
    this.ledger = join(dir, "ledger");
    this.keyring = new Keyring(join(dir, "keys"));
    this.teamEnv = { CHAOS_BROKER: JSON.stringify({ replicas: brokers, fsync }) };
    this.brokers = members("broker", brokers);
    this.gateways = members("gateway", 2);
    this.cashiers = members("cashier", 2);
    this.workers = [...this.cashiers, ...members("clerk", 2)];
    this.members = [...this.brokers, ...this.gateways, ...this.workers];
    if (hasDisks) for (const member of [...this.brokers, ...this.gateways]) member.disk = new Disk(member.dir);
  }

  async start() {
    Object.assign(process.env, this.teamEnv);
    const team = await loadTeam(TEAM_DIR);
    await writeFile(this.ledger, "");
    for (const { disk } of this.members) await disk?.create(DISK_MB);
    await this.#startBrokers(identitiesOf(team.manifest, this.keyring), team.manifest.settings.broker);
    await this.#connected(async (nc) => {
      // This waits for the cluster to elect its leaders, which opening a deployer does not.
      await provision(nc, provisionSettingsOf(team.manifest));
      await (await Deployer.open(nc)).apply(team, this.keyring, "chaos");
    });
    await Promise.all([
      ...this.gateways.map((member) =>
        this.#startChild(member, ["gateway", "--port", "0", "--data", member.dir], this.keyring.gateway()),
      ),
      ...this.workers.map((member) => {
        const [role] = member.name.split("-");
        return this.#startChild(member, ["worker", "--role", role, "--data", this.dir], this.keyring.role(role));
      }),
    ]);
    // Even a broker that does not sync has its streams and its team on disk, as it would after two minutes.
    for (const { disk } of this.members) await disk?.sync();
  }

  /** The brokers' addresses for one process, through links of its own. */
  async natsUrlFor(name) {
    const ports = await Promise.all(this.brokers.map((broker) => this.network.link(name, broker.name, broker.port)));
    return ports.map(urlOf).join(",");
  }

  /** The broker that leads the log, if one does. */
  async leaderOfLog() {
    if (this.brokers.length === 1) return this.brokers[0];
    const ask = async (nc) => (await (await jetstreamManager(nc)).streams.info("EVENTS")).cluster.leader;
    const leader = await this.#connected(ask).catch(() => undefined);
    return this.brokers.find(({ name }) => name === leader);
  }

  async stop() {
    await Promise.all(this.members.map((member) => member.kill()));
    this.network.close();
    for (const { dir } of this.brokers) await copyFile(join(dir, "nats.log"), `${dir}.log`).catch(() => {});
    await Promise.all(this.members.map(({ disk }) => disk?.unmount()));
  }

  async #startChild(member, args, seed) {
    const env = {
      ...this.teamEnv,
      NATS_URL: await this.natsUrlFor(member.name),
      BUREAU_NATS_SEED: seed,
      BUREAU_LOG_LEVEL: process.env.BUREAU_LOG_LEVEL ?? "error",
      // In namespaces a worker has a keeper, which would get its signals, and holds on to every disk that is mounted.
      BUREAU_ISOLATION: "guard",
      LEDGER: this.ledger,
      CHAOS_NAME: member.name,
      CHAOS_CLOCK: member.clockFile,
      NODE_OPTIONS: `--import ${import.meta.resolve("./clock.mjs")}`,
    };
    member.launch = () => startChild([...args, "--config", TEAM_DIR], env);
    await member.start();
  }

  async #startBrokers(identities, { replicas, fsync }) {
    const { brokers, network } = this;
    const binary = await findNatsServer({ path: process.env.PATH ?? "", env: process.env });
    const [deadEnd, ...ports] = await freePorts(1 + 2 * replicas);
    for (const broker of brokers) [broker.port, broker.routePort] = ports.splice(0, 2);
    // Servers tell each other where they are. That address leads nowhere, so that no route goes round its link.
    const advertise = `127.0.0.1:${await network.link("anyone", "nobody", deadEnd)}`;
    for (const broker of brokers) {
      const { name, dir, port, routePort } = broker;
      const others = brokers.filter((other) => other !== broker);
      const routes = (await Promise.all(others.map((to) => network.link(name, to.name, to.routePort)))).map(urlOf);
      const cluster =
        replicas > 1 ? { name: "chaos", serverName: name, port: routePort, routes, advertise } : undefined;
      broker.launch = () => startBroker({ binary, dir, port, identities, syncAlways: fsync === "always", cluster });
      await broker.start();
    }
  }

  async #connected(use) {
    const url = this.brokers.map(({ port }) => urlOf(port)).join(",");
    const nc = await connectBus({ url, seed: this.keyring.gateway(), name: "chaos" });
    return use(nc).finally(() => nc.close());
  }
}
