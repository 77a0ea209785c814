import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { connectBus } from "../bus/connect.js";
import { relayReads } from "../bus/relay.js";
import { BureauError, isBureauError, messageOf } from "../contracts/errors.js";
import type { PolicyFunction, Site } from "../contracts/policy.js";
import type { Logger } from "../telemetry/log.js";
import type { Tracer } from "../telemetry/tracing.js";
import { TeamAlerts } from "./alerts/following.js";
import { admitsAuditor, serveClients } from "./api/over-nats.js";
import { assemble } from "./assemble.js";
import { heldKeys } from "./audit/held-keys.js";
import { auditChores } from "./audit/upkeep.js";
import { startDispatcher } from "./dispatcher.js";
import { createHttpServer } from "./http/server.js";
import { Feed, indexCaughtUp } from "./index/feed.js";
import { Intake } from "./intake.js";
import { refillTaskQueues } from "./refilling.js";
import { Scheduler, tickerOfNewRuns } from "./scheduler.js";
import type { Services } from "./services.js";
import { serveWorkers } from "./work/work-api.js";

export interface GatewayOptions {
  natsUrl: string;
  seed: string;
  host: string;
  /** 0 picks a free port. */
  port: number;
  /** Holds the index, which can be thrown away. */
  dataDir: string;
  /** Where the folders that are registered for the patrol start from. */
  teamDir?: string;
  signingKeysFile?: string;
  archiveDir?: string;
  site: Site;
  trustedProxies: string[];
  /** The variables that alert channels name. */
  secrets: Record<string, string>;
  /** Called for each team that is deployed. */
  loadPolicyFunctions(): Promise<Record<string, PolicyFunction>>;
  /** Takes no queued submission, and moves on only the runs that it starts itself. */
  isRestoring?: boolean;
  /** What one replica of the broker may store. */
  storageBytes?: number;
  log: Logger;
  tracer: Tracer;
}

export interface Gateway {
  url: string;
  stop(): Promise<void>;
}

const UPKEEP_MS = 300;
/** What the client library throws while a cluster elects a leader. */
const OUTAGES = /^(Timeout|Request|NoResponders|JetStream)/;

/** Repeats a chore until the gateway closes. While the broker is away, each try fails and the next one comes. */
async function keepUp({ closing, explain }: Services, chore: () => unknown): Promise<void> {
  while (!closing.aborted) {
    await (async () => chore())().catch((error: unknown) => closing.aborted || explain(error));
    await sleep(UPKEEP_MS, undefined, { signal: closing }).catch(() => {});
  }
}

async function outlastOutage<T>(step: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      const mayPass = isBureauError(error) ? error.retryable : error instanceof Error && OUTAGES.test(error.name);
      if (!mayPass) throw error;
      await sleep(UPKEEP_MS);
    }
  }
}

async function adoptPolicyFunctions({ policyFunctions, log }: Services, options: GatewayOptions): Promise<void> {
  // A condition whose function is missing denies, which is safer than keeping one that may be outdated.
  const loaded = await options.loadPolicyFunctions().catch((error: unknown) => {
    log.error({ reason: messageOf(error) }, "The policy functions cannot be loaded, so their conditions deny");
    return {};
  });
  policyFunctions.clear();
  for (const [name, code] of Object.entries<PolicyFunction>(loaded)) policyFunctions.set(name, code);
}

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { natsUrl, seed, host, port, secrets, log } = options;
  const [nc, forAuditors] = await Promise.all([
    connectBus({ url: natsUrl, seed, name: "gateway", log, waitForBroker: true }),
    connectBus({ url: natsUrl, seed, name: "gateway, for auditors", waitForBroker: true }),
  ]);
  const closer = new AbortController();
  setMaxListeners(0, closer.signal);
  const alerts = new TeamAlerts({ nc, secrets, log });
  const raise: Services["raise"] = (alert) => alerts.raise(alert);
  const signers = heldKeys(seed, options.signingKeysFile);
  const services = await outlastOutage(() => assemble({ ...options, nc, signers, closing: closer.signal, raise }));
  const { control, index, workforce } = services;
  control.onDeploy = async ({ hash, manifest }) => {
    await alerts.adopt(manifest.settings.alerts);
    await adoptPolicyFunctions(services, options);
    log.info({ team: manifest.name, hash }, "A team is in force");
  };
  await outlastOutage(() => control.refresh());

  const feed = new Feed(services);
  const chores = [keepUp(services, () => control.refreshShared()), keepUp(services, () => index.flush())];
  // Breakers and kept answers come from the index, so nothing is decided until it is current.
  await outlastOutage(() => indexCaughtUp(services, Number.POSITIVE_INFINITY));
  const http = createHttpServer(services, options.trustedProxies);
  const url = await http.listen({ host, port }).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "EADDRINUSE") throw cause;
    throw new BureauError("PORT_IN_USE", `Port ${port} is in use. Stop what uses it, or choose another with --port.`);
  });
  const doors = await Promise.all([serveWorkers, serveClients].map((serve) => outlastOutage(() => serve(services))));
  relayReads(forAuditors, (natsName) => admitsAuditor(services, natsName));
  const dispatcher = startDispatcher(services);
  const scheduler = options.isRestoring ? undefined : new Scheduler(services);
  const intake = new Intake(services);
  const duties = options.isRestoring
    ? [tickerOfNewRuns(services)]
    : [
        () => intake.followClients(),
        () => refillTaskQueues(services),
        () => services.patrol.keepWatch(),
        ...auditChores(services, options.archiveDir),
      ];
  chores.push(
    ...duties.map((duty) => keepUp(services, duty)),
    keepUp(services, () => services.storage.measure(control.team.manifest.settings.broker.replicas).catch(() => {})),
    keepUp(services, () => workforce.measure().catch(() => {})),
  );

  return {
    url,
    async stop() {
      closer.abort();
      for (const door of doors) door.unsubscribe();
      await Promise.all([http.close(), intake.stop(), scheduler?.stop(), ...chores]);
      await Promise.all([dispatcher.drain(), feed.stop()]);
      await alerts.stop();
      index.close();
      await Promise.all([nc.close(), forAuditors.close(), options.tracer.close()]);
    },
  };
}
