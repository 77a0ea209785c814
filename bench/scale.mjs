// How Bureau's cost grows with workers, gateways, stored runs, backlog and steps. Linux only. See docs/speed.md.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { gateways } from "./scale/gateways.mjs";
import { keys } from "./scale/keys.mjs";
import { cost, log } from "./scale/stored.mjs";
import { MAIN, start } from "./speed/bureau.mjs";
import { medianMs, report, timed } from "./speed/figures.mjs";
import { peakMbOf, startProgram, waitFor } from "./speed/processes.mjs";
import { drive, IN_FLIGHT, median } from "./speed/workload.mjs";

const MEASURES = {
  gateways: (bench) => gateways(bench, { overHttp: false }),
  "gateways-http": (bench) => gateways(bench, { overHttp: true }),
  log,
  cost,
  backlog,
  keys,
  steps,
  workers,
  "start-up": startUp,
};

const { values } = parseArgs({
  options: {
    only: { type: "string", default: Object.keys(MEASURES).join() },
    rounds: { type: "string", default: "3" },
    // The runs in each round.
    count: { type: "string", default: "8000" },
    // For `log`: the runs that it holds, and a folder in which to keep them for the next time.
    runs: { type: "string", default: "100000" },
    keep: { type: "string" },
  },
});

async function steps({ open }) {
  const system = await open();
  for (const count of [200, 2000]) {
    const items = Array.from({ length: count }, (_, n) => ({ id: "item", n, pad: "" }));
    const ms = await medianMs(3, async () => {
      if ((await system.submit("wide", { items }, crypto.randomUUID())) !== count)
        throw new Error("The wide run failed");
    });
    report(`${count} steps in a run`, { msEachStep: ms / count });
  }
}

/** The worker is frozen while its queue fills. */
async function backlog({ open, count: warmUp }) {
  const system = await open();
  await drive(system.run, { inFlight: IN_FLIGHT, count: warmUp });
  for (const count of [900, 9000]) {
    const pid = system.dev().pids["worker-stepper"];
    process.kill(pid, "SIGSTOP");
    const runs = Array.from({ length: count }, (_, n) =>
      system.submit("bench.advance", { id: crypto.randomUUID(), n, pad: "" }),
    );
    await waitFor(
      async () =>
        (await system.admin.call("roles.list", {})).roles.find(({ name }) => name === "stepper").backlog >= count,
    ).finally(() => process.kill(pid, "SIGCONT"));
    report(`a backlog of ${count}`, {
      msEachTask: (await timed(() => Promise.all(runs))).ms / count,
      gatewayMb: peakMbOf(system.dev().pids.gateway),
    });
  }
}

async function workers({ open }) {
  const system = await open();
  const rate = async () =>
    (await drive((input) => system.submit("bench.wait", input), { inFlight: IN_FLIGHT, seconds: 6, steps: 0 }))
      .perSecond;
  const one = await rate();
  for (let more = 0; more < 3; more++) await system.addWorker("waiter");
  await rate();
  const four = await rate();
  report("workers with a 50 ms skill", { one, four, ratio: four / one });
}

async function startUp({ dir }) {
  const readyMs = [];
  for (let round = 0; round < 4; round++) {
    const startedAt = performance.now();
    const dev = startProgram(process.execPath, [MAIN, "dev", "--data", join(dir, "built-in"), "--port", "0"], {
      BUREAU_LOG_LEVEL: "error",
      NATS_URL: "",
    });
    await waitFor(() => existsSync(join(dir, "built-in/dev.json")));
    readyMs.push(performance.now() - startedAt);
    await dev.stop();
  }
  const helpMs = await medianMs(9, () => execFileSync(process.execPath, [MAIN, "--help"]));
  report("start-up", { warmDevMs: median(readyMs.slice(1)), helpMs });
}

/** Each measure starts the systems that it needs, on default settings, and none outlives it. */
async function measure(name) {
  const dir = mkdtempSync(join(tmpdir(), "bureau-scale-"));
  const systems = [];
  const open = async (options) => {
    systems.push(await start({ dir: join(dir, `system-${systems.length}`), ...options }));
    return systems.at(-1);
  };
  const [rounds, count, runs] = [values.rounds, values.count, values.runs].map(Number);
  try {
    await MEASURES[name]({ dir, open, rounds, count, runs, keep: values.keep && resolve(values.keep) });
  } finally {
    await Promise.all(systems.map((system) => system.stop()));
    rmSync(dir, { recursive: true, force: true });
  }
}

const names = values.only.split(",");
if (names.some((name) => !MEASURES[name])) throw new Error(`--only takes some of ${Object.keys(MEASURES)}`);
for (const name of names) await measure(name);
