import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connectBus } from "../../dist/bus/connection/connect.js";
import { createNatsKey } from "../../dist/bus/connection/keys.js";
import { startBroker } from "../../dist/deploy/broker/broker.js";
import { findNatsServer } from "../../dist/deploy/broker/nats-binary.js";
import { startWorkerOf } from "./processes.mjs";
import { advance } from "./workload.mjs";

/** Each step publishes the next and then acks. Nothing is checked or recorded. */
export async function work(connection) {
  const nc = await connectBus(connection);
  const js = jetstream(nc);
  const consumer = await js.consumers.get("STEPS", "worker");
  const step = async (message) => {
    const item = advance(message.json());
    if (item.n < 3) await js.publish("step", JSON.stringify(item));
    else nc.publish("done", JSON.stringify(item));
    message.ack();
  };
  await consumer.consume({ max_messages: 256, callback: (message) => void step(message) });
}

export async function start({ dir, fsync }) {
  const { seed, publicKey } = createNatsKey();
  const binary = await findNatsServer({ path: process.env.PATH, env: process.env });
  const identities = { gateway: publicKey, roles: {}, clients: {} };
  const broker = await startBroker({ binary, dir, port: 0, identities, syncAlways: fsync === "always" });
  const connection = { url: broker.url, seed, name: "bare" };
  const nc = await connectBus(connection);
  const manager = await jetstreamManager(nc);
  await manager.streams.add({ name: "STEPS", subjects: ["step"], retention: "workqueue", storage: "file" });
  await manager.consumers.add("STEPS", { durable_name: "worker", ack_policy: "explicit" });
  const worker = await startWorkerOf(import.meta.url, connection);
  const js = jetstream(nc);
  const waiting = new Map();
  nc.subscribe("done", { callback: (_error, message) => ((item) => waiting.get(item.id)(item))(message.json()) });
  return {
    setting: fsync === "always" ? "NATS, fsync on every write" : "NATS, fsync every 2 minutes",
    async run(input) {
      const done = new Promise((resolve) => waiting.set(input.id, resolve));
      await js.publish("step", JSON.stringify(input));
      return done.finally(() => waiting.delete(input.id));
    },
    async stop() {
      await Promise.all([worker.stop(), nc.close()]);
      await broker.stop();
    },
  };
}
