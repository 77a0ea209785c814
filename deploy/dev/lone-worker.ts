import type { NatsConnection } from "@nats-io/transport-node";
import { codedError } from "../../contracts/errors/errors.js";
import type { Role } from "../../contracts/team/role.js";
import type { Logger } from "../../telemetry/log.js";
import { hiddenPathsFor, type Places, watchSecretPlaces } from "../../workers/confinement/secret-places.js";
import type { AllowedSockets } from "../../workers/confinement/socket-proxy.js";
import { startChild } from "./child.js";
import { addressesForWorkers } from "./isolation.js";
import type { Environment } from "./processes.js";

interface LoneWorkerOptions {
  role: string;
  network: Role["network"];
  /** Asks a gateway what the team in force says. */
  askNetwork(): Promise<Role["network"]>;
  args: string[];
  environment: Environment;
  places: Places;
  probes: AllowedSockets["probes"];
  nc: NatsConnection;
  log: Logger;
}

interface LoneWorker {
  url?: string;
  /** Rejects when the worker ends unasked. */
  failure: Promise<never>;
  stop(): Promise<void>;
}

const ASK_MS = 2000;

/** Runs a lone worker in namespaces, which a process cannot enter by itself, and replaces it when they must change. */
export async function superviseLoneWorker(options: LoneWorkerOptions): Promise<LoneWorker> {
  const { role, args, environment, places, probes, nc, log } = options;
  let { network } = options;
  let isStale = false;
  let isStopping = false;
  const start = (): ReturnType<typeof startChild> => {
    isStale = false;
    const terms = { isolation: "namespaces", role, network, ...hiddenPathsFor(role, places) } as const;
    const sockets = { addresses: () => addressesForWorkers(nc, environment), probes };
    return startChild(args, environment, { confined: { terms, sockets }, isForeground: true });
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
    const wanted = await options.askNetwork().catch(() => network);
    if (String(wanted) === String(network)) return;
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
