import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import { buckets, streams } from "../../contracts/runtime/subjects.js";
import { hashFile } from "../../knowledge/chunks/digest.js";
import { Deployer } from "../apply.js";
import { type Keyring, writePrivateJson } from "../keyring.js";
import { sealFolder, unsealFolder } from "./sealed-keys.js";
import { loadSnapshot, type StreamSnapshot, saveSnapshot } from "./snapshots.js";

export interface Backup {
  format: 1;
  team: string;
  takenAt: string;
  streams: StreamSnapshot[];
  /** The hash of the encrypted keys, if it holds them. */
  sealedKeys?: string;
}

const CONTENTS = "backup.json";
const SEALED_KEYS = "keys.sealed";

/** Tasks are sent out again from the log, and parts in transit are of no use later. */
const LEFT_OUT = [streams.tasks, `KV_${buckets.transit}`];

function fileOf(dir: string, stream: string): string {
  return join(dir, `${stream}.tar.s2`);
}

/** The system keeps running, so whatever a stream hands work to, or refers to, is saved after it. */
function rankOf(stream: string): number {
  // The gateways' bucket says how far the log is dispatched, and must not say more than the saved log bears out.
  if (stream.startsWith(streams.submissions("")) || stream === `KV_${buckets.gateways}`) return 0;
  if (stream === streams.events) return 1;
  return stream === `OBJ_${buckets.blobs}` ? 3 : 2;
}

async function streamsOn(nc: NatsConnection): Promise<string[]> {
  const names: string[] = [];
  for await (const name of (await jetstreamManager(nc)).streams.names()) names.push(name);
  return names;
}

/** Without a passphrase, it leaves the keys out. */
export async function takeBackup(
  nc: NatsConnection,
  keyring: Keyring,
  dir: string,
  passphrase?: string,
): Promise<Backup> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  if ((await readdir(dir)).length > 0) throw codedError("FOLDER_NOT_EMPTY", `${dir} is not empty. Give a new folder.`);
  // It holds unmasked originals, and often lies inside a team's repository.
  await writeFile(join(dir, ".gitignore"), "*\n");
  const names = (await streamsOn(nc)).filter((name) => !LEFT_OUT.includes(name));
  const { control } = await Deployer.open(nc);
  await control.refresh();
  const team = control.team.manifest.name;
  const backup: Backup = { format: 1, team, takenAt: new Date().toISOString(), streams: [] };
  for (const name of names.sort((first, second) => rankOf(first) - rankOf(second))) {
    backup.streams.push(await saveSnapshot(nc, name, fileOf(dir, name)));
  }
  if (passphrase) {
    await writeFile(join(dir, SEALED_KEYS), await sealFolder(keyring.dir, passphrase), { mode: 0o600, flush: true });
    backup.sealedKeys = await hashFile(join(dir, SEALED_KEYS));
  }
  // Written last, so that a folder without it is plainly unfinished.
  writePrivateJson(join(dir, CONTENTS), backup);
  return backup;
}

/** Reads a backup's contents, and checks every file against its hash. */
export async function openBackup(dir: string): Promise<Backup> {
  const damaged = (reason: string): BureauError =>
    codedError("BACKUP_INVALID", `${dir} cannot be restored: ${reason}.`);
  if (!existsSync(join(dir, CONTENTS)))
    throw damaged(`it has no ${CONTENTS}, so it is no backup, or an unfinished one`);
  const backup: Backup = JSON.parse(await readFile(join(dir, CONTENTS), "utf8"));
  if (backup.format !== 1)
    throw codedError("FORMAT_UNKNOWN", `The backup has format ${backup.format}. Upgrade Bureau.`);
  for (const { config, sha256 } of backup.streams) {
    const hash = await hashFile(fileOf(dir, config.name)).catch(() => undefined);
    if (hash !== sha256) throw damaged(`the file of ${config.name} is missing or damaged`);
  }
  if (backup.sealedKeys && backup.sealedKeys !== (await hashFile(join(dir, SEALED_KEYS)).catch(() => undefined)))
    throw damaged(`${SEALED_KEYS} is missing or damaged`);
  return backup;
}

/** False when the backup holds no keys, or none that the passphrase opens. */
export async function restoreKeys(backup: Backup, dir: string, to: string, passphrase?: string): Promise<boolean> {
  if (backup.sealedKeys)
    return passphrase !== undefined && unsealFolder(await readFile(join(dir, SEALED_KEYS)), passphrase, to);
  // Bureau 0.1.0 saved them in clear.
  if (!existsSync(join(dir, "keys"))) return false;
  await cp(join(dir, "keys"), to, { recursive: true });
  return true;
}

export async function loadBackup(nc: NatsConnection, backup: Backup, dir: string, replicas: number): Promise<void> {
  if ((await streamsOn(nc)).length > 0) {
    throw codedError("SYSTEM_NOT_EMPTY", "A backup is restored only to an empty system, and this broker has streams.");
  }
  for (const snapshot of backup.streams) await loadSnapshot(nc, snapshot, fileOf(dir, snapshot.config.name), replicas);
}
