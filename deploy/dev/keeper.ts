import type { NatsConnection } from "@nats-io/transport-node";
import { codedError } from "../../contracts/errors/errors.js";
import type { Role } from "../../contracts/team/role.js";
import type { Logger } from "../../telemetry/log.js";
import type { Doors } from "../../workers/confinement/doors.js";
import { hidingFor, type Places, watchSecretPlaces } from "../../workers/confinement/secret-places.js";
import { startChild } from "./child.js";
import { addressesForWorkers } from "./confining.js";
import type { Environment } from "./processes.js";

export interface Keeping {
  role: string;
  network: Role["network"];
  /** Asks a gateway what the team in force says. */
  askNetwork(): Promise<Role["network"]>;
  args: string[];
  environment: Environment;
  places: Places;
  probes: Doors["probes"];
  nc: NatsConnection;
  log: Logger;
}

export interface Kept {
  url?: string;
  /** Rejects when the worker ends unasked. */
  failure: Promise<never>;
  stop(): Promise<void>;
}

const ASK_MS = 2000;

/** Runs a lone worker in namespaces, which a process cannot enter by itself, and replaces it when they must change. */
export async function keepWorker(keeping: Keeping): Promise<Kept> {
  const { role, args, environment, places, probes, nc, log } = keeping;
  let { network } = keeping;
  let isStale = false;
  let isStopping = false;
  const start = (): ReturnType<typeof startChild> => {
    isStale = false;
    const terms = { isolation: "namespaces", role, network, ...hidingFor(role, places) } as const;
    const doors = { addresses: () => addressesForWorkers(nc, environment), probes };
    return startChild(args, environment, { confined: { terms, doors }, isDeputy: true });
  };
  let starting = start();
  const { url } = await starting;
  const stopWorker = (): Promise<void> => starting.then((worker) => worker.stop()).catch(() => {});
  const replace = (why: string): void => {
    log.info({ role }, `${why}, so the worker starts again`);
    isStale = true;
    void stopWorker();
  };
  const watcher = watchSecretPlaces(places, () => replace("A file of secrets has changed"));
  const asker = setInterval(async () => {
    const wanted = await keeping.askNetwork().catch(() => network);
    if (wanted === network) return;
    network = wanted;
    replace("The role's network has changed");
  }, ASK_MS);
  const outlive = async (): Promise<never> => {
    for (;;) {
      await (await starting).exited;
      if (isStopping || !isStale) throw codedError("PROCESS_DIED", `The worker of role ${role} has died.`);
      starting = start();
    }
  };
  return {
    url,
    failure: outlive(),
    async stop() {
      isStopping = true;
      watcher.close();
      clearInterval(asker);
      await stopWorker();
      await nc.close();
    },
  };
}
