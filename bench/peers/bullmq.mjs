import { once } from "node:events";
import { connect } from "node:net";
import { FlowProducer, QueueEvents, Worker } from "bullmq";
import { freePorts, startProgram, startWorkerOf, waitFor } from "../speed/processes.mjs";
import { advance, IN_FLIGHT, STEPS } from "../speed/workload.mjs";

export async function work({ queue, connection }) {
  const step = async (job) =>
    advance(job.name === "first" ? job.data : Object.values(await job.getChildrenValues())[0]);
  await new Worker(queue, step, { connection, concurrency: IN_FLIGHT }).waitUntilReady();
}

/** Needs `redis-server` on PATH. Finished jobs are kept, as Bureau keeps its runs. */
export async function start({ dir, fsync = "always", roles }) {
  const [port] = await freePorts(1);
  const queueOf = (step) => (roles ? step : "steps");
  const connection = { host: "127.0.0.1", port, maxRetriesPerRequest: null };
  const appendfsync = fsync === "always" ? "always" : "everysec";
  const settings = { bind: connection.host, port, dir, save: "", appendonly: "yes", appendfsync };
  const redis = startProgram(
    "redis-server",
    Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
  );
  await waitFor(async () => {
    const socket = connect(connection.port, connection.host);
    await once(socket, "connect");
    return socket.destroy();
  });
  const queues = [...new Set(STEPS.map(queueOf))];
  const workers = await Promise.all(queues.map((queue) => startWorkerOf(import.meta.url, { queue, connection })));
  const flows = new FlowProducer({ connection });
  const events = new QueueEvents(queueOf("third"), { connection });
  await events.waitUntilReady();
  // One listener for all runs is cheaper than `waitUntilFinished`, which also asks Redis for each job's state.
  const waiting = new Map();
  events.on("completed", ({ jobId, returnvalue }) => waiting.get(jobId)?.(returnvalue));
  const job = (name, rest) => ({ name, queueName: queueOf(name), ...rest });
  return {
    setting: `Redis AOF, appendfsync ${appendfsync}`,
    async run(input) {
      const done = new Promise((resolve) => waiting.set(input.id, resolve));
      await flows.add(
        job("third", {
          opts: { jobId: input.id },
          children: [job("second", { children: [job("first", { data: input })] })],
        }),
      );
      return done.finally(() => waiting.delete(input.id));
    },
    async stop() {
      await Promise.all([...workers.map((worker) => worker.stop()), flows.close(), events.close()]);
      await redis.stop();
    },
  };
}
