import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { defaultCacheDir } from "../../knowledge/encoders/cache-dir.js";
import { filesHolding } from "../support/disk.js";
import { bureau, environmentWith, ROOT, startSystem, type TestSystem } from "../support/system.js";

const dir = mkdtempSync(join(tmpdir(), "bureau-backup-keys-"));
const [backup, keys] = [join(dir, "backup"), join(dir, "keys")];
/** A user with no settings yet, on any system. */
const user = (name: string) => ({ HOME: join(dir, name), XDG_CONFIG_HOME: join(dir, name), APPDATA: join(dir, name) });
let system: TestSystem;
let before: { clients: object; key: string; passphraseFile: string; runId: string };

const cli = async (env: object, ...args: string[]) => {
  const { BUREAU_CACHE_DIR = defaultCacheDir() } = process.env;
  return (await bureau([...args, "--json"], { cwd: system.dir, env: { BUREAU_CACHE_DIR, ...env } })).json;
};

async function restore(env: object, from = backup, ...args: string[]) {
  await system.halt();
  rmSync(system.dataDir, { recursive: true, force: true });
  const result = await cli(env, "restore", from, ...args);
  if (!result.ok) return result;
  await system.launch();
  expect((await system.http("GET", `/v1/runs/${before.runId}`, { as: "shop" })).body.output).toEqual({ text: "kept" });
  expect((await system.run("text.echo", { text: "new" }, { as: "shop" })).status).toBe("succeeded");
  const { ok, key, notes } = (await system.cli("audit", "verify")).json;
  expect(ok).toBe(true);
  return { ...result, key, notes, clients: system.dev().clients };
}

beforeAll(async () => {
  system = await startSystem({ team: "tests/teams/audit" });
  const { runId } = await system.run("text.echo", { text: "kept" }, { as: "shop" });
  const { key } = (await system.cli("audit", "rotate-key")).json;
  cpSync(join(system.dataDir, "keys"), keys, { recursive: true });
  before = { runId, key, clients: system.dev().clients, ...(await cli(user("ann"), "backup", backup)) };
  await cli({ ...user("nobody"), BUREAU_BACKUP_PASSPHRASE: "correct horse" }, "backup", join(dir, "given"));
});
afterAll(async () => {
  await system?.stop();
  rmSync(dir, { recursive: true, force: true });
});

test("a backup holds no key in clear, nor its passphrase, and its taker restores it with the same keys", async () => {
  const secrets = readdirSync(keys).flatMap((name) => readFileSync(join(keys, name), "utf8").match(/[\w-]{40,}/g));
  expect(secrets.length).toBeGreaterThan(10);
  expect(filesHolding([...secrets, readFileSync(before.passphraseFile, "utf8").trim()], backup)).toEqual([]);
  expect(await restore(user("ann"))).toMatchObject({ newKeys: false, key: before.key, clients: before.clients });
});

test("without the passphrase it is restored with new keys, and the record notes the break", async () => {
  const { newKeys, key, notes, clients } = await restore(user("ben"));
  expect([newKeys, notes[0]]).toEqual([true, expect.stringContaining(`declared key ${before.key} lost`)]);
  expect(key).not.toBe(before.key);
  expect(Object.keys(clients)).toEqual(Object.keys(before.clients));
  expect((await system.asClient("shop")).isClosed()).toBe(false);
});

test("a passphrase that is given must be right, and is stored nowhere", async () => {
  const restoreWith = (BUREAU_BACKUP_PASSPHRASE) =>
    restore({ ...user("ben"), BUREAU_BACKUP_PASSPHRASE }, join(dir, "given"));
  expect((await restoreWith("wrong horse")).error.code).toBe("PASSPHRASE_WRONG");
  expect(await restoreWith("correct horse")).toMatchObject({ newKeys: false, clients: before.clients });
  expect(existsSync(join(dir, "nobody"))).toBe(false);
});

test("keys may come from a folder, or lie in clear in a backup of 0.1.0", async () => {
  expect(await restore(user("ben"), backup, "--keys", keys)).toMatchObject({ newKeys: false, key: before.key });
  const old = join(dir, "old");
  cpSync(backup, old, { recursive: true, filter: (path) => !path.endsWith("keys.sealed") });
  cpSync(keys, join(old, "keys"), { recursive: true });
  const { sealedKeys: _sealed, ...contents } = JSON.parse(readFileSync(join(old, "backup.json"), "utf8"));
  writeFileSync(join(old, "backup.json"), JSON.stringify(contents));
  expect(await restore(user("ben"), old)).toMatchObject({ newKeys: false, key: before.key, clients: before.clients });
});

test("a token that was replaced after the backup stays replaced, given the newer keys, and older keys undo nothing", async () => {
  const statusWith = async ({ token }) =>
    (await fetch(`${system.dev().url}/v1/runs`, { headers: { authorization: `Bearer ${token}` } })).status;
  await restore(user("ann"));
  await system.cli("clients", "rotate", "shop");
  const [first, newer] = [before.clients.shop, join(dir, "newer")];
  const second = system.keyring().client("shop");
  cpSync(join(system.dataDir, "keys"), newer, { recursive: true });

  expect(await restore(user("ann"), backup, "--keys", newer)).toMatchObject({ rotated: ["shop"] });
  expect([await statusWith(first), await statusWith(second)]).toEqual([401, 200]);

  await system.cli("clients", "rotate", "shop");
  const third = system.keyring().client("shop");
  await cli(user("ann"), "backup", join(dir, "later"));
  await system.halt();
  rmSync(system.dataDir, { recursive: true });
  expect(await cli(user("ann"), "restore", join(dir, "later"), "--keys", newer)).toMatchObject({ rotated: [] });
  await system.launch();
  expect([await statusWith(second), await statusWith(third)]).toEqual([401, 200]);
});

test("a restore that was killed half-way cannot be started", async () => {
  await system.halt();
  rmSync(system.dataDir, { recursive: true });
  // A stand-in for a broker, which holds the restore by never answering.
  const silent = createServer().listen(0, "127.0.0.1");
  await once(silent, "listening");
  const env = environmentWith({ NATS_URL: `nats://127.0.0.1:${silent.address().port}` });
  const args = [join(ROOT, "dist/cli/main.js"), "restore", backup, "--keys", keys];
  const restoring = spawn(process.execPath, args, { cwd: system.dir, env, stdio: "ignore" });
  const exited = once(restoring, "exit");
  const [socket] = await once(silent, "connection");
  socket.on("error", () => {});
  restoring.kill("SIGKILL");
  await exited;
  silent.close();
  await expect(system.launch()).rejects.toThrow("RESTORE_UNFINISHED");
});
