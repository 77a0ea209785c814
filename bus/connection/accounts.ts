import { z } from "zod";
import { codedError, parseOrRefuse } from "../../contracts/errors/errors.js";
import { streams, subjects } from "../../contracts/runtime/subjects.js";
import { Name } from "../../contracts/values/primitives.js";
import { isUserKey } from "./keys.js";

/** Public nkeys only, so the generated configuration holds no secret. */
export interface BrokerIdentities {
  gateway: string;
  roles: Record<string, string>;
  clients: Record<string, { publicKey: string; auditor: boolean; natsName?: string }>;
}

export interface Account {
  jetstream?: "enabled";
  users?: { nkey: string }[];
  exports?: object[];
  imports?: object[];
}

export const GATEWAY_ACCOUNT = "BUREAU";
/** A server's system account, unless its configuration names another. */
const SYSTEM_ACCOUNT = "$SYS";

/** What the gateways ask of the servers themselves: whether they flush each write and can write, and to drop a connection. */
export const SERVER_REQUESTS = {
  settings: "$SYS.REQ.SERVER.PING.VARZ",
  health: "$SYS.REQ.SERVER.PING.HEALTHZ",
  drop: "$SYS.REQ.SERVER.*.KICK",
};

/** By which each account lists its own connections. A server exports it by itself, but after a reload passes on only one answer. */
const OWN_CONNECTIONS = { service: "$SYS.REQ.ACCOUNT.*.CONNZ", response_type: "stream", account_token_position: 4 };

/** Reads only. A consumer could have the broker deliver to any subject of the gateways' account. */
const AUDITOR_CALLS = ["STREAM.INFO", "STREAM.MSG.GET", "DIRECT.GET"]
  .map((call) => `$JS.API.${call}.${streams.events}`)
  .concat(`$JS.API.DIRECT.GET.${streams.events}.>`);

const PublicKey = z.string().refine(isUserKey, 'use a public NATS user key, which starts with "U"');
const NatsName = z.string().regex(/^[a-z0-9=-]+$/);
const Identities = z.object({
  gateway: PublicKey,
  roles: z.record(Name, PublicKey),
  clients: z.record(Name, z.object({ publicKey: PublicKey, auditor: z.boolean(), natsName: NatsName.optional() })),
});

/**
 * NATS does not check reply subjects against permissions, so in a shared account any request can write anywhere.
 * Each identity therefore has an account of its own, and imports the few subjects that it needs.
 */
export function accountsOf(identities: BrokerIdentities, system = SYSTEM_ACCOUNT): Record<string, Account> {
  const { gateway, roles, clients } = parseOrRefuse(Identities, identities, "IDENTITIES_INVALID", "A broker identity");
  const accounts: Record<string, Account> = {
    [system]: {
      exports: [
        ...Object.values(SERVER_REQUESTS).map((service) => ({ service, accounts: [GATEWAY_ACCOUNT] })),
        OWN_CONNECTIONS,
      ],
    },
    [GATEWAY_ACCOUNT]: gatewayAccount(gateway, system),
  };
  for (const [role, nkey] of Object.entries(roles)) {
    accounts[`role-${role}`] = { users: [{ nkey }], imports: roleImports(role) };
  }
  for (const [client, { publicKey, auditor, natsName = client }] of Object.entries(clients)) {
    const imports = [...clientImports(client, natsName), ...(auditor ? auditorImports(natsName) : [])];
    accounts[`client-${client}`] = { users: [{ nkey: publicKey }], imports };
  }
  refuseSharedKeys(accounts);
  return accounts;
}

/** The `accounts` block of a nats-server configuration file. */
export function renderAccounts(identities: BrokerIdentities): string {
  const lines = Object.entries(accountsOf(identities)).flatMap(([name, account]) => [
    `  "${name}": {`,
    ...Object.entries(account).flatMap(([field, value]) =>
      Array.isArray(value)
        ? [`    ${field}: [`, ...value.map((item) => `      ${JSON.stringify(item)}`), "    ]"]
        : [`    ${field}: ${value}`],
    ),
    "  }",
  ]);
  return ["accounts {", ...lines, "}", ""].join("\n");
}

function gatewayAccount(nkey: string, system: string): Account {
  return {
    jetstream: "enabled",
    users: [{ nkey }],
    exports: [
      { service: subjects.work("*") },
      { service: subjects.workAt("*", "*") },
      { service: subjects.submit("*") },
      { service: subjects.api("*") },
      { service: subjects.read("*", ">"), response_type: "stream" },
      { service: "$JS.ACK.>" },
      { service: "$JS.API.>", response_type: "stream" },
      { stream: subjects.push("*") },
      { stream: subjects.progress("*") },
    ],
    imports: Object.values(SERVER_REQUESTS).map((subject) => ({ service: { account: system, subject } })),
  };
}

function roleImports(role: string): object[] {
  return [
    subjects.work(role),
    subjects.workAt(role, "*"),
    "$JS.API.INFO",
    `$JS.API.CONSUMER.INFO.${streams.tasks}.${role}`,
    `$JS.API.CONSUMER.MSG.NEXT.${streams.tasks}.${role}`,
    ...ackSubjects(streams.tasks, role),
  ].map(service);
}

/** A stored message does not say who sent it, so each key reaches subjects of its own, and a retired one leads nowhere. */
function clientImports(client: string, natsName: string): object[] {
  const stream = (subject: string, to: string): object => ({ stream: { account: GATEWAY_ACCOUNT, subject }, to });
  return [
    ...[subjects.submit, subjects.api].map((subject) => ({ ...service(subject(natsName)), to: subject(client) })),
    ...ackSubjects(streams.outcomes, natsName).map(service),
    stream(subjects.push(natsName), subjects.done(client)),
    stream(subjects.progress(natsName), subjects.progress(client)),
  ];
}

function auditorImports(natsName: string): object[] {
  const reads = AUDITOR_CALLS.map((call) => ({ ...service(subjects.read(natsName, call)), to: call }));
  return [service("$JS.API.INFO"), ...reads];
}

/** Both forms: the second, with a domain and an account hash, is announced as a later default. */
function ackSubjects(stream: string, consumer: string): string[] {
  return [`$JS.ACK.${stream}.${consumer}.*.*.*.*.*`, `$JS.ACK.*.*.${stream}.${consumer}.*.*.*.*.>`];
}

function service(subject: string): object {
  return { service: { account: GATEWAY_ACCOUNT, subject } };
}

function refuseSharedKeys(accounts: Record<string, Account>): void {
  const owners = new Map<string, string>();
  for (const [name, { users = [] }] of Object.entries(accounts)) {
    for (const { nkey } of users) {
      const owner = owners.get(nkey);
      if (owner) throw codedError("IDENTITIES_INVALID", `${owner} and ${name} share a NATS key. Each needs its own.`);
      owners.set(nkey, name);
    }
  }
}
