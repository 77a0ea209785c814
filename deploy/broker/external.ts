import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, type NatsConnection, RequestError } from "@nats-io/transport-node";
import { type BrokerIdentities, renderAccounts } from "../../bus/connection/accounts.js";
import { brokerAddress, connectBus } from "../../bus/connection/connect.js";
import { type BureauError, codedError, hasCode } from "../../contracts/errors/errors.js";
import { streams, subjects } from "../../contracts/runtime/subjects.js";
import { isSupportedVersion, NATS_VERSION_MIN } from "./nats-binary.js";

/** A role or client whose seed is held elsewhere may be left out. It is then not checked. */
export interface BrokerSeeds {
  gateway: string;
  roles: Record<string, string>;
  clients: Record<string, string>;
}

interface ExternalBroker {
  url: string;
  identities: BrokerIdentities;
  seeds: BrokerSeeds;
}

interface Member {
  label: string;
  seed: string;
  /** The stream and consumer whose messages it may acknowledge. */
  queue: string;
  /** For an auditor, where its reads of the log arrive. */
  reads?: string;
}

const EVENT_LOG = `$JS.API.STREAM.INFO.${streams.events}`;
const TIMEOUT_MS = 5_000;
const PROBE_ATTEMPTS = 20;
const PROBE_TIMEOUT_MS = 500;
const PROBE_PAUSE_MS = 50;
const JETSTREAM_OFF_FOR_ACCOUNT = 10039;

/** Tries the broker with each identity, and stores nothing. A refusal holds the configuration to add. */
export async function checkExternalBroker(broker: ExternalBroker): Promise<void> {
  const { url, identities, seeds } = broker;
  const configuration = `jetstream {\n  store_dir: "/var/lib/nats"\n}\n${renderAccounts(identities)}`;
  try {
    await withKey(url, "the gateway", seeds.gateway, (gateway) => inspect(broker, gateway));
  } catch (error) {
    if (!hasCode(error, "BROKER_ACCOUNTS_MISSING", "BROKER_TOO_OLD", "BROKER_NO_JETSTREAM")) throw error;
    const advice =
      `Bureau needs nats-server ${NATS_VERSION_MIN} or later, with JetStream and these accounts. ` +
      "Add them to every server's configuration, then restart it or reload it twice:";
    throw codedError(error.code, `${error.message}\n${advice}\n\n${configuration}`);
  }
}

async function inspect({ url, identities, seeds }: ExternalBroker, gateway: NatsConnection): Promise<void> {
  const { version = "unknown", jetstream } = gateway.info ?? {};
  if (!isSupportedVersion(version)) throw codedError("BROKER_TOO_OLD", `The broker is nats-server ${version}.`);
  if (!jetstream) throw codedError("BROKER_NO_JETSTREAM", "The broker runs without JetStream.");
  const owners = new Map([[await keylessAccount(url), "anyone who connects without a key"]]);
  const claimAccount = async (nc: NatsConnection, label: string): Promise<void> => {
    const account = await accountOf(nc);
    if (!account) throw lacking(`it does not say which account ${label} is in`);
    if (owners.has(account)) throw lacking(`${label} shares the account ${account} with ${owners.get(account)}`);
    owners.set(account, label);
  };
  await claimAccount(gateway, "the gateway");
  if (!(await reachesJetStream(gateway, "$JS.API.INFO"))) {
    throw codedError("BROKER_NO_JETSTREAM", "JetStream is not enabled for the gateway's account.");
  }
  for (const member of membersOf(identities, seeds)) {
    await withKey(url, member.label, member.seed, async (nc) => {
      await claimAccount(nc, member.label);
      await checkImports(nc, gateway, member);
    });
  }
}

function membersOf(identities: BrokerIdentities, seeds: BrokerSeeds): Member[] {
  const roles = Object.entries(seeds.roles).map(([name, seed]) => ({
    label: `role ${name}`,
    seed,
    queue: `${streams.tasks}.${name}`,
  }));
  const clients = Object.entries(seeds.clients).map(([name, seed]) => {
    const { natsName = name, auditor } = identities.clients[name] ?? {};
    const reads = auditor ? subjects.read(natsName, EVENT_LOG) : undefined;
    return { label: `client ${name}`, seed, queue: `${streams.outcomes}.${natsName}`, reads };
  });
  return [...roles, ...clients];
}

async function checkImports(nc: NatsConnection, gateway: NatsConnection, member: Member): Promise<void> {
  const { label, queue, reads } = member;
  const ownAck = `$JS.ACK.${queue}.0.0.0.0.0`;
  const otherAck = `$JS.ACK.${streams.tasks}._.0.0.0.0.0`;
  const streamApi = "$JS.API.STREAM.NAMES";
  const others = [otherAck, streamApi, EVENT_LOG, ...(reads ? [reads] : [])];
  const reached = await subjectsReached(nc, gateway, others, ownAck);
  if (!reached.has(ownAck)) throw lacking(`the account of ${label} lacks its imports`);
  if (reached.has(otherAck)) throw lacking(`${label} can acknowledge the tasks of others`);
  if (reached.has(streamApi) || (await reachesJetStream(nc, streamApi)))
    throw lacking(`${label} can use the stream API`);
  if (reads && !reached.has(reads) && !reached.has(EVENT_LOG)) throw lacking(`${label} cannot read the event log`);
  if (!reads && reached.has(EVENT_LOG)) throw lacking(`${label} can read the event log`);
}

/**
 * Watches which subjects arrive in the gateway's account. Order is kept, so the answer on `last` ends the wait.
 * JetStream does nothing with a body that it does not know, so this is safe on a live system.
 */
async function subjectsReached(
  nc: NatsConnection,
  gateway: NatsConnection,
  first: string[],
  last: string,
): Promise<Set<string>> {
  const probe = `probe-${randomUUID()}`;
  const reached = new Set<string>();
  const taps = [...first, last].map((subject) =>
    gateway.subscribe(subject, {
      callback: (error, message) => {
        if (error || message.string() !== probe) return;
        reached.add(subject);
        message.respond();
      },
    }),
  );
  await gateway.flush();
  // In a cluster, a subscription takes a moment to reach the other servers.
  for (let attempt = 0; attempt < PROBE_ATTEMPTS && !reached.has(last); attempt++) {
    for (const subject of first) nc.publish(subject, probe);
    await nc.request(last, probe, { timeout: PROBE_TIMEOUT_MS }).catch(() => sleep(PROBE_PAUSE_MS));
  }
  for (const tap of taps) tap.unsubscribe();
  return reached;
}

async function reachesJetStream(nc: NatsConnection, subject: string): Promise<boolean> {
  try {
    const reply = await nc.request(subject, "", { timeout: TIMEOUT_MS });
    return reply.json<{ error?: { err_code: number } }>().error?.err_code !== JETSTREAM_OFF_FOR_ACCOUNT;
  } catch (cause) {
    if (cause instanceof RequestError && cause.isNoResponders()) return false;
    throw codedError("BROKER_UNREACHABLE", `The broker did not answer ${subject}.`, { cause });
  }
}

async function accountOf(nc: NatsConnection): Promise<string | undefined> {
  const reply = await nc.request("$SYS.REQ.USER.INFO", "", { timeout: TIMEOUT_MS }).catch(() => undefined);
  return reply?.json<{ data?: { account: string } }>().data?.account;
}

/** A broker that others use too may let guests in, as long as they land in none of Bureau's accounts. */
async function keylessAccount(url: string): Promise<string | undefined> {
  const nc = await connect({ ...brokerAddress(url), reconnect: false }).catch(() => undefined);
  return nc && accountOf(nc).finally(() => nc.close());
}

async function withKey(
  url: string,
  label: string,
  seed: string,
  use: (nc: NatsConnection) => Promise<void>,
): Promise<void> {
  const nc = await connectBus({ url, seed, name: label }).catch((error: unknown) => {
    throw hasCode(error, "BROKER_REFUSED_KEY") ? lacking(`it refuses the key of ${label}`) : error;
  });
  await use(nc).finally(() => nc.close());
}

function lacking(reason: string): BureauError {
  return codedError("BROKER_ACCOUNTS_MISSING", `The broker lacks Bureau's accounts: ${reason}.`);
}
