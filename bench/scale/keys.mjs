import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import { report, timed } from "../speed/figures.mjs";
import { cpuMsOf, peakMbOf, waitFor } from "../speed/processes.mjs";
import { drive, IN_FLIGHT, quantile } from "../speed/workload.mjs";

const IDLE_S = 10;
const LINE = 5000;
const KEYS = 10_000;
const range = (count) => Array.from({ length: count }, (_, at) => at);

async function idle(system) {
  const { gateway } = system.dev().pids;
  // Checkpoints and the collector first finish what the load has left them.
  await sleep(5000);
  const before = cpuMsOf(gateway);
  await sleep(IDLE_S * 1000);
  return { cpuMsEachSecond: (cpuMsOf(gateway) - before) / IDLE_S, gatewayMb: peakMbOf(gateway) };
}

/** What runs cost while they wait for a key, and how soon each starts. A holder waits for a review, until it is cancelled. */
export async function keys({ open, count: warmUp }) {
  const system = await open();
  const { admin } = system;
  const start = async (key, holds) =>
    (await admin.call("runs.start", { workflow: "in-turn", input: { key, holds } })).runId;
  const waiting = async () => (await admin.call("roles.list", {})).keys[0].waiting;
  await drive(system.run, { inFlight: IN_FLIGHT, count: warmUp });
  report("nothing waits", await idle(system));

  const holder = await start("line", true);
  const line = [];
  for (const _ of range(LINE)) line.push(await start("line", false));
  const submit = (key, holds) => system.submit("in-turn", { key: `key-${key}`, holds }, crypto.randomUUID());
  await pMap(range(KEYS), (key) => submit(key, true), { concurrency: IN_FLIGHT });
  for (const key of range(KEYS)) void submit(key, true);
  await waitFor(async () => (await waiting()) === LINE + KEYS);
  report(`${LINE} runs behind one key, and one behind each of ${KEYS}`, await idle(system));

  await system.addGateway();
  const { ms } = await timed(async () => {
    await admin.call("runs.cancel", { runId: holder });
    await admin.call("runs.get", { runId: line.at(-1), wait: 300 });
  });
  const times = await pMap(
    line,
    async (runId) => {
      const { events } = await admin.call("runs.events", { runId });
      const [from, to] = ["key.granted", "key.released"].map((type) => events.find((event) => event.type === type).at);
      return { from, to };
    },
    { concurrency: 8 },
  );
  const gaps = times.slice(1).map(({ from }, at) => from - times[at].to);
  if (Math.min(...gaps) < 0) throw new Error("Two runs held the key together");
  report("the line, with two gateways", {
    runsPerSecond: (LINE * 1000) / ms,
    ...{ turnMsP50: quantile(gaps, 0.5), turnMsP99: quantile(gaps, 0.99) },
  });
}
