import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { connectBus } from "../bus/connection/connect.js";
import { relayReads } from "../bus/connection/relay.js";
import { codedError, messageOf } from "../contracts/errors/errors.js";
import type { PolicyFunction, Site } from "../contracts/team/policy.js";
import type { Logger } from "../telemetry/log.js";
import type { Tracer } from "../telemetry/tracing.js";
import { assemble } from "./assemble.js";
import { TeamAlerts } from "./features/alerts/team-alerts.js";
import { heldKeys } from "./features/audit/record/held-keys.js";
import type { StorageFacts } from "./health/storage.js";
import { Feed, indexCaughtUp } from "./projections/feed.js";
import type { Services } from "./services.js";
import { keepUp, outlastOutage, type ShiftOptions, Shifts } from "./shift.js";
import { createHttpServer } from "./transport/http/server.js";
import { admitsAuditor } from "./transport/nats/client-api.js";

export interface GatewayOptions extends ShiftOptions {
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
  site: Site;
  trustedProxies: string[];
  /** The variables that alert channels name. */
  secrets: Record<string, string>;
  /** Called for each team that is deployed. */
  loadPolicyFunctions(): Promise<Record<string, PolicyFunction>>;
  storage: StorageFacts;
  log: Logger;
  tracer: Tracer;
}

export interface Gateway {
  url: string;
  stop(): Promise<void>;
}

interface Life extends Gateway {
  tailLost: Promise<void>;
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

const STOPPING_POLL_MS = 100;

/** Without the broker nothing in hand can finish, and another gateway takes it up as after a crash. */
async function whileBrokerAnswers({ watch }: Services, work: Promise<unknown>): Promise<void> {
  const done = work.then(() => false);
  const answers = async (): Promise<boolean> => {
    await sleep(STOPPING_POLL_MS);
    return watch.probe().then(
      () => true,
      () => false,
    );
  };
  while (await Promise.race([done, answers()]));
}

/** One life of a gateway, which lasts for as long as the log holds what it has seen. */
async function live(options: GatewayOptions): Promise<Life> {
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
  const { control, index, workforce, storage, watch } = services;
  void watch.tailLost.then(() => closer.abort());
  control.onDeploy = async ({ hash, manifest }) => {
    await alerts.adopt(manifest.settings.alerts);
    await adoptPolicyFunctions(services, options);
    log.info({ team: manifest.name, hash }, "A team is in force");
  };
  await outlastOutage(() => control.refresh());
  watch.settings = () => control.team.manifest.settings.broker;
  await outlastOutage(() => watch.probe());

  const feed = new Feed(services);
  const repeat = (chore: () => unknown): Promise<void> => keepUp(services, closer.signal, chore);
  const chores = [repeat(() => control.refreshShared()), repeat(() => index.flush()), repeat(() => watch.probe())];
  // Breakers and kept answers come from the index, so nothing is decided until it is current.
  await outlastOutage(() => indexCaughtUp(services, Number.POSITIVE_INFINITY));
  const http = createHttpServer(services, options.trustedProxies);
  const url = await http.listen({ host, port }).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "EADDRINUSE") throw cause;
    throw codedError("PORT_IN_USE", `Port ${port} is in use. Stop what uses it, or choose another with --port.`);
  });
  relayReads(forAuditors, (natsName) => admitsAuditor(services, natsName));
  const shifts = new Shifts(services, options);
  await shifts.follow();
  const following = repeat(() => shifts.follow());
  chores.push(
    repeat(() => storage.measure(control.team.manifest.settings.broker.replicas, watch.servers.leader).catch(() => {})),
    repeat(() => workforce.measure().catch(() => {})),
    repeat(() => watch.share()),
  );

  return {
    url,
    tailLost: watch.tailLost,
    async stop() {
      closer.abort();
      await whileBrokerAnswers(services, Promise.all([http.close(), following.then(() => shifts.stop()), ...chores]));
      http.server.closeAllConnections();
      await whileBrokerAnswers(services, Promise.all([feed.stop(), alerts.stop(), watch.share().catch(() => {})]));
      index.close();
      await Promise.all([nc.close(), forAuditors.close()]);
      watch.close();
    },
  };
}

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  let life: Life | undefined = await live(options);
  const { url } = life;
  let isStopping = false;
  // Whatever it holds in memory came from a log that is gone, so it starts afresh, on the same port.
  void (async () => {
    while (life) {
      const { tailLost, stop } = life;
      await tailLost;
      if (isStopping) return;
      life = undefined;
      await stop();
      if (!isStopping) life = await live({ ...options, port: Number(new URL(url).port) });
    }
  })();
  return {
    url,
    async stop() {
      isStopping = true;
      // Between two lives it holds no work, and may be waiting for the broker.
      await life?.stop();
      await options.tracer.close();
    },
  };
}
