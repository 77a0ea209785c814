import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { jetstreamManager } from "@nats-io/jetstream";
import { connectBus } from "../../dist/bus/connection/connect.js";
import { Requester } from "../../dist/bus/connection/requester.js";
import { BureauClient } from "../../dist/client/client.js";
import { identitiesOf } from "../../dist/deploy/apply.js";
import { startBroker } from "../../dist/deploy/broker/broker.js";
import { findNatsServer } from "../../dist/deploy/broker/nats-binary.js";
import { startChild } from "../../dist/deploy/dev/child.js";
import { Keyring } from "../../dist/deploy/keyring.js";
import { loadTeam } from "../../dist/team/load.js";
import { httpClient } from "./http.mjs";
import { freePorts, startProgram, waitFor } from "./processes.mjs";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

async function startCluster(dir, identities, replicas, syncAlways) {
  const binary = await findNatsServer({ path: process.env.PATH, env: process.env });
  const ports = await freePorts(replicas);
  const routes = ports.map((port) => `nats://127.0.0.1:${port}`);
  const brokers = [];
  for (const [at, port] of ports.entries()) {
    const cluster = { name: "bench", serverName: `broker-${at + 1}`, port, routes };
    const folder = join(dir, cluster.serverName);
    brokers.push(
      await startBroker({ binary, env: process.env, dir: folder, port: 0, identities, syncAlways, cluster }),
    );
  }
  return brokers;
}

async function runsEndedAt(port, token) {
  const response = await fetch(`http://127.0.0.1:${port}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  const samples = (await response.text()).matchAll(/^bureau_runs_total\S* (\d+)$/gm);
  return [...samples].reduce((sum, [, count]) => sum + Number(count), 0);
}

/** A real `bureau dev`, with runs submitted and awaited over NATS, or over HTTP at each gateway in turn. */
export async function start({ dir, fsync, replicas, roles, overHttp, workflow = "three-steps", team: folder = "" }) {
  const team = fileURLToPath(new URL(`../team/${roles ? "roles" : folder}`, import.meta.url));
  process.env.BENCH_BROKER = JSON.stringify({ fsync, replicas });
  const keyring = new Keyring(join(dir, "keys"));
  const isSyncing = fsync !== "interval";
  const brokers = replicas
    ? await startCluster(dir, identitiesOf((await loadTeam(team)).manifest, keyring), replicas, isSyncing)
    : [];
  const env = { BUREAU_LOG_LEVEL: "warn", NATS_URL: brokers.map(({ url }) => url).join() };
  const launcher = startProgram(process.execPath, [MAIN, "dev", "--config", team, "--data", dir, "--port", "0"], env);
  const dev = () => JSON.parse(readFileSync(join(dir, "dev.json"), "utf8"));
  // A folder that is used again may hold the file of a launcher that was killed.
  const { url, natsUrl, clients } = await waitFor(() => dev().pid === launcher.pid && dev());
  const nc = await connectBus({ url: natsUrl, seed: clients.upstream.natsSeed, name: "bench" });
  const requester = new Requester(nc);
  const waiting = new Map();
  nc.subscribe("bureau.done.upstream", {
    queue: "bureau",
    callback(_error, message) {
      const outcome = message.json();
      waiting.get(outcome.key)?.(outcome.output ?? outcome.error);
      waiting.delete(outcome.key);
      message.respond();
    },
  });
  const submit = async (workflow, input, key = input.id) => {
    const outcome = new Promise((resolve) => waiting.set(key, resolve));
    const named = ["Idempotency-Key", key];
    const ack = (
      await requester.request("bureau.submit.upstream", JSON.stringify({ workflow, input }), 30_000, named)
    ).json();
    if (ack.error) throw new Error(ack.error.description);
    return outcome;
  };
  const http = httpClient();
  const ports = [new URL(url).port];
  const authorization = `Bearer ${clients.upstream.token}`;
  let posted = 0;
  const post = async (input) => {
    const body = { workflow, input, key: input.id, wait: 25 };
    const answer = await http.post(ports[posted++ % ports.length], "/v1/runs", body, { authorization });
    return answer.output ?? answer;
  };
  const extras = {};
  const add = async (kind, args, seed) => {
    const name = `${kind}-${Object.keys(extras).length + 2}`;
    const own = { ...process.env, ...env, NATS_URL: natsUrl, BUREAU_NATS_SEED: seed };
    extras[name] = await startChild([kind, ...args, "--config", team, "--data", join(dir, name)], own);
    return extras[name];
  };
  const named = brokers.map((broker, at) => [`broker-${at + 1}`, broker]);
  return {
    setting: isSyncing ? "NATS, fsync on every write" : "NATS, fsync every 2 minutes",
    run: overHttp ? post : (input) => submit(workflow, input),
    post,
    submit,
    dev,
    dir,
    admin: new BureauClient({ url, token: clients.admin.token }),
    asGateway: () => connectBus({ url: natsUrl, seed: keyring.gateway(), name: "bench" }),
    async logState() {
      const own = await this.asGateway();
      return (await (await jetstreamManager(own)).streams.info("EVENTS").finally(() => own.close())).state;
    },
    /** How many runs each gateway has ended. */
    runsEnded: () => Promise.all(ports.map((port) => runsEndedAt(port, clients.admin.token))),
    pids: () => ({
      ...Object.fromEntries([...named, ...Object.entries(extras)].map(([name, { pid }]) => [name, pid])),
      ...dev().pids,
    }),
    addWorker: (role) => add("worker", ["--role", role], keyring.role(role)),
    async addGateway() {
      const gateway = await add("gateway", ["--port", "0"], keyring.gateway());
      ports.push(new URL(gateway.url).port);
      return gateway;
    },
    async stop() {
      http.close();
      await Promise.all([nc.close(), ...Object.values(extras).map((extra) => extra.stop())]);
      await launcher.stop();
      await Promise.all(brokers.map((broker) => broker.stop()));
    },
  };
}
