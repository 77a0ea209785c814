import { mediansOf, report } from "../speed/figures.mjs";
import { withCpu } from "../speed/processes.mjs";
import { drive, IN_FLIGHT } from "../speed/workload.mjs";

const COUNTS = [1, 2, 4];

/** The rate, and the CPU a run in broker, gateways and workers, together and by process. */
export async function measureLoad(system, count) {
  const { perSecond, cpuUsOf } = await withCpu(system.pids(), () => drive(system.run, { inFlight: IN_FLIGHT, count }));
  const { client: _client, ...servers } = cpuUsOf;
  return { perSecond, cpuUs: Object.values(servers).reduce((sum, each) => sum + each), ...servers };
}

/** The systems stand side by side and take turns, so that a slow minute favours none. */
export async function gateways({ open, rounds, count }, options) {
  const rows = [];
  for (const size of COUNTS) {
    const system = await open(options);
    for (let more = 1; more < size; more++) await system.addGateway();
    // Enough for each gateway to be as warm as a lone one, if they share evenly.
    await drive(system.run, { inFlight: IN_FLIGHT, count: count * size });
    rows.push({ size, system, before: await system.runsEnded(), figures: [] });
  }
  for (let round = 0; round < rounds; round++)
    for (const { system, figures } of rows) figures.push(await measureLoad(system, count));
  for (const { size, system, before, figures } of rows) {
    const middle = mediansOf(figures);
    report(`gateways over ${options.overHttp ? "HTTP" : "NATS"}: ${size}`, {
      cpuToOne: middle.cpuUs / mediansOf(rows[0].figures).cpuUs,
      ...middle,
      sharesOfRuns: (await system.runsEnded()).map((ended, at) => (ended - before[at]) / (rounds * count)),
    });
  }
}
