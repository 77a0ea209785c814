import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { jetstreamManager } from "@nats-io/jetstream";
import { expect, onTestFinished, test } from "vitest";
import { renderAccounts } from "../../bus/connection/accounts.js";
import { brokerAddress } from "../../bus/connection/connect.js";
import { createNatsKey, publicKeyOf } from "../../bus/connection/keys.js";
import { demandFlushing } from "../../bus/connection/servers.js";
import { Settings } from "../../contracts/team/manifest.js";
import { checkExternalBroker } from "../../deploy/broker/external.js";
import { sharedAccount, startConfigured } from "../bus/configured.js";
import { createIdentities, startTestBroker } from "../support/broker.js";

const team = { roles: ["a"], clients: ["c"], auditors: ["audit"] };
const { identities, seeds } = createIdentities(team);
const accounts = renderAccounts(identities);
const check = (url: string) => checkExternalBroker({ url, identities, seeds });
const withoutLines = (pattern: RegExp) =>
  accounts
    .split("\n")
    .filter((line) => !pattern.test(line))
    .join("\n");

test("the printed accounts are accepted as they stand", async () => {
  await expect(check((await startConfigured(accounts)).url)).resolves.toBeUndefined();
});

test("a lone broker is asked whether it flushes, and is refused unless it does or the team accepts that", async () => {
  const lone = Settings.parse({}).broker;
  const gatewayOf = async (limits: string, config = accounts) => {
    const server = await startConfigured(config, { limits });
    return { server, nc: await server.connect(seeds.gateway) };
  };
  await demandFlushing((await gatewayOf("sync_interval: always")).nc, lone);

  const { nc } = await gatewayOf("");
  await expect(demandFlushing(nc, lone)).rejects.toMatchObject({
    code: "BROKER_NOT_SYNCING",
    message: expect.stringContaining("sync_interval: always"),
  });
  await demandFlushing(nc, { ...lone, fsync: "interval" });
  await demandFlushing(nc, { ...lone, replicas: 3 });

  const silent = await gatewayOf(
    "sync_interval: always",
    accounts.replace(/ {2}"\$SYS": \{.*?\n {2}\}\n/s, "").replace(/.*\$SYS.*\n/g, ""),
  );
  await expect(demandFlushing(silent.nc, lone)).rejects.toThrow("does not say whether it flushes");
  await silent.server.reload(accounts);
  await demandFlushing(silent.nc, lone);
});

test("the check leaves a live system's streams as they were", async () => {
  const broker = await startTestBroker(team);
  onTestFinished(broker.stop);
  await checkExternalBroker(broker);
  const all = await (await jetstreamManager(broker.nc)).streams.list().next();
  expect(new Set(all.map(({ state }) => state.last_seq))).toEqual(new Set([0]));
});

test.each([
  ["no authentication", "", "anyone who connects without a key"],
  ["other users", renderAccounts(createIdentities().identities), "refuses the key of the gateway"],
  ["a role missing", renderAccounts({ ...identities, roles: {} }), "refuses the key of role a"],
  ["one shared account", sharedAccount(identities), "role a shares the account BUREAU with the gateway"],
  ["no imports for a role", withoutLines(/TASKS\.a|work\.a/), "role a lacks its imports"],
  ["every ack open to a role", accounts.replace("$JS.ACK.TASKS.a.", "$JS.ACK.TASKS.*."), "the tasks of others"],
  ["JetStream on for a role", accounts.replace('"role-a": {', '"role-a": { jetstream: enabled'), "the stream API"],
  ["an auditor who cannot read", withoutLines(/EVENTS/), "client audit cannot read the event log"],
  [
    "the stream API open to a role",
    accounts.replace('"$JS.API.INFO"', '"$JS.API.STREAM.>"'),
    "role a can use the stream API",
  ],
  [
    "a way in with no key",
    `${accounts.replace("users: [", "users: [ {user: guest, password: guest}")}no_auth_user: guest`,
    "without a key",
  ],
])("a broker with %s is refused, with the configuration to add", async (_, config, reason) => {
  const error = await check((await startConfigured(config)).url).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "BROKER_ACCOUNTS_MISSING", message: expect.stringContaining(reason) });
  expect(error.message).toContain(accounts);
  expect(error.message).not.toContain(seeds.gateway);
});

test.each([
  ["the server", accounts, false],
  ["the account", withoutLines(/jetstream/), true],
])("JetStream off for %s is refused", async (_, config, jetstream) => {
  await expect(check((await startConfigured(config, { jetstream })).url)).rejects.toMatchObject({
    code: "BROKER_NO_JETSTREAM",
    message: expect.stringContaining(accounts),
  });
});

test("an old broker is refused (a stand-in that only greets)", async () => {
  const server = createServer((socket) => {
    socket.write('INFO {"version":"2.9.10","jetstream":true,"headers":true,"proto":1,"max_payload":1048576}\r\n');
    socket.on("data", (data) => data.includes("PING") && socket.write("PONG\r\n")).on("error", () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  await expect(check(`127.0.0.1:${(server.address() as AddressInfo).port}`)).rejects.toMatchObject({
    code: "BROKER_TOO_OLD",
    message: expect.stringMatching(/2\.9\.10.*2\.12/s),
  });
});

test.each(["", " , ", "nats://", ":4222", "http://broker:80", "nats://a:1,nats://"])(
  "%j is no address, and gets no default",
  (url) => {
    expect(() => brokerAddress(url)).toThrow(expect.objectContaining({ code: "NATS_URL_INVALID" }));
  },
);

test("addresses may be listed, and tls:// insists on TLS", () => {
  expect(brokerAddress(" a:1, nats://[::1]:2,")).toMatchObject({ servers: ["a:1", "[::1]:2"] });
  expect(brokerAddress("a:1").tls).toBeUndefined();
  expect(brokerAddress("tls://a:1").tls).toEqual({});
});

test("a seed and a public key cannot be mixed up, and no key serves twice", () => {
  const { seed, publicKey } = createNatsKey();
  expect(publicKeyOf(seed)).toBe(publicKey);
  expect(() => publicKeyOf(publicKey)).toThrow(expect.objectContaining({ code: "NATS_SEED_INVALID" }));
  expect(() => renderAccounts({ ...identities, roles: { a: seed } })).toThrow("roles.a: use a public NATS user key");
  expect(() => renderAccounts({ ...identities, roles: { a: identities.gateway } })).toThrow("BUREAU and role-a share");
});
