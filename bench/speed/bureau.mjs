import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { connectBus } from "../../dist/bus/connection/connect.js";
import { Requester } from "../../dist/bus/connection/requester.js";
import { startChild } from "../../dist/deploy/dev/child.js";
import { Keyring } from "../../dist/deploy/keyring.js";
import { startProgram, waitFor } from "./processes.mjs";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const TEAM = fileURLToPath(new URL("../team", import.meta.url));

/** A real `bureau dev`, with runs submitted and awaited over NATS. */
export async function start({ dir, fsync }) {
  const env = { BENCH_FSYNC: fsync, BUREAU_LOG_LEVEL: "warn", NATS_URL: "" };
  const launcher = startProgram(process.execPath, [MAIN, "dev", "--config", TEAM, "--data", dir, "--port", "0"], env);
  const dev = () => JSON.parse(readFileSync(join(dir, "dev.json"), "utf8"));
  const { natsUrl, clients } = await waitFor(dev);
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
  const extras = [];
  const add = async (args, seed) => {
    const child = await startChild([...args, "--config", TEAM], {
      ...process.env,
      ...env,
      NATS_URL: natsUrl,
      BUREAU_NATS_SEED: seed,
    });
    extras.push(child);
    return child;
  };
  const keyring = new Keyring(join(dir, "keys"));
  return {
    setting: fsync === "always" ? "NATS, fsync on every write" : "NATS, fsync every 2 minutes",
    run: (input) => submit("three-steps", input),
    submit,
    dev,
    addWorker: (role) => add(["worker", "--role", role], keyring.role(role)),
    addGateway: () => add(["gateway", "--port", "0", "--data", join(dir, `extra-${extras.length}`)], keyring.gateway()),
    async stop() {
      await Promise.all([nc.close(), ...extras.map((extra) => extra.stop())]);
      await launcher.stop();
    },
  };
}
