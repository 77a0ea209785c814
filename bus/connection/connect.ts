import { setTimeout as sleep } from "node:timers/promises";
import {
  AuthorizationError,
  type ConnectionOptions,
  connect,
  type NatsConnection,
  nkeyAuthenticator,
  type Server,
} from "@nats-io/transport-node";
import { NodeTransport } from "@nats-io/transport-node/lib/node_transport.js";
import { type BureauError, codedError, messageOf } from "../../contracts/errors/errors.js";
import type { Dial } from "../../telemetry/dial.js";
import type { Logger } from "../../telemetry/log.js";
import { failOver } from "./failover.js";
import { publicKeyOf, seedBytes } from "./keys.js";

interface BusOptions {
  /** One address, or several separated by commas. */
  url: string;
  seed: string;
  /** Shown in the broker's list of connections. */
  name: string;
  log?: Logger;
  /** Keep trying until the broker is up and knows this key, instead of failing at once. */
  waitForBroker?: boolean;
  /** Notices within seconds that its server is silent or cut off from its cluster, and goes to another. */
  failsOver?: boolean;
  /** Opens the connection, and resolves its name, in place of the client library. */
  dial?: Dial;
}

const RETRY_MS = 250;
const JITTER_MS = 100;
const ATTEMPTS_PER_WARNING = 40;
/** A silent server may be the next one tried. */
const FAILOVER_TIMEOUT_MS = 3000;

// The library has no option for this. It hands each transport the connection's options, which then carry `dial`.
const dialDirectly = NodeTransport.prototype.dial;
NodeTransport.prototype.dial = function (this: NodeTransport, server) {
  const { dial } = this.options as Pick<BusOptions, "dial">;
  return dial ? dial(server.hostname, server.port) : dialDirectly.call(this, server);
};

// To leave a server, it would first wait for all that it has written to go out, which it never does into a partition.
const disconnectGently = NodeTransport.prototype.disconnect;
NodeTransport.prototype.disconnect = function (this: NodeTransport) {
  disconnectGently.call(this);
  if (this.socket?.writableLength) this.socket.destroy();
};

/** Once connected, it reconnects for ever. */
export async function connectBus(options: BusOptions): Promise<NatsConnection> {
  const { url, seed, name, log, waitForBroker, failsOver, dial } = options;
  const address = brokerAddress(url);
  const publicKey = publicKeyOf(seed);
  for (let attempt = 0; ; attempt++) {
    try {
      const nc = await connect({
        ...address,
        ...(dial && { dial, resolve: false }),
        name,
        authenticator: nkeyAuthenticator(seedBytes(seed)),
        maxReconnectAttempts: -1,
        ...pacedRetries(),
        // A restarted broker may learn of a new key a moment after it starts to listen.
        ignoreAuthErrorAbort: true,
        pingInterval: 10_000,
        noAsyncTraces: true,
        ...(failsOver && { timeout: FAILOVER_TIMEOUT_MS }),
      });
      if (failsOver) failOver(nc);
      if (log) void logStatus(nc, log);
      return nc;
    } catch (cause) {
      const error = connectionError(cause, address.servers.join(", "), `${name} (${publicKey})`);
      if (!waitForBroker) throw error;
      if (attempt % ATTEMPTS_PER_WARNING === 0) log?.warn({ code: error.code }, `${error.message} Waiting.`);
      await sleep(RETRY_MS);
    }
  }
}

/** The client library paces its tries by the wall clock, and after that is set back an hour would make none for an hour. */
function pacedRetries(): ConnectionOptions {
  const nextTries = new Map<string, number>();
  const nextTryOf = ({ listen }: Server): number => nextTries.get(listen) ?? 0;
  return {
    reconnectDelayHandler: () => Number.NEGATIVE_INFINITY,
    reconnectToServer(pool) {
      // The one that was tried longest ago, and so the one that was just left comes last.
      const [server] = pool.toSorted((a, b) => nextTryOf(a) - nextTryOf(b));
      if (!server) return null;
      const delay = Math.max(0, nextTryOf(server) - performance.now());
      nextTries.set(server.listen, performance.now() + delay + RETRY_MS + Math.random() * JITTER_MS);
      return { server, delay };
    },
  };
}

/** The client library would turn an empty list into 127.0.0.1:4222, and would ignore `tls://`. */
export function brokerAddress(url: string): ConnectionOptions & { servers: string[] } {
  const urls = url
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean)
    .map((part) => URL.parse(part.includes("://") ? part : `nats://${part}`));
  const usable = urls.filter((each): each is URL => Boolean(each?.hostname && /^(nats|tls):$/.test(each.protocol)));
  if (usable.length === 0 || usable.length < urls.length) {
    throw codedError(
      "NATS_URL_INVALID",
      "Give the broker as nats://HOST:PORT or tls://HOST:PORT, or several with commas.",
    );
  }
  const needsTls = usable.some(({ protocol }) => protocol === "tls:");
  return { servers: usable.map(({ host }) => host), timeout: 10_000, ...(needsTls && { tls: {} }) };
}

function connectionError(cause: unknown, servers: string, identity: string): BureauError {
  if (cause instanceof AuthorizationError) {
    return codedError("BROKER_REFUSED_KEY", `The broker at ${servers} refuses the key of ${identity}.`, { cause });
  }
  const message = `The broker at ${servers} cannot be reached: ${messageOf(cause)}.`;
  return codedError("BROKER_UNREACHABLE", message, { cause });
}

async function logStatus(nc: NatsConnection, log: Logger): Promise<void> {
  let lastError = "";
  for await (const status of nc.status()) {
    if (status.type === "disconnect") log.warn({ server: status.server }, "Lost the broker; reconnecting");
    if (status.type === "reconnect") {
      lastError = "";
      log.info({ server: status.server }, "Reconnected to the broker");
    }
    // A revoked key is refused several times a second.
    if (status.type === "error" && status.error.message !== lastError) {
      lastError = status.error.message;
      log.warn({ reason: lastError }, "The broker reported an error");
    }
  }
}
