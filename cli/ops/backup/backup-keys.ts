import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import envPaths from "env-paths";
import { codedError } from "../../../contracts/errors/errors.js";
import { type Backup, restoreKeys } from "../../../deploy/backup/backup.js";
import { ensurePassphrase, keptPassphrase } from "../../../deploy/backup/sealed-keys.js";
import { variable } from "../../base/environment.js";

const VARIABLE = "BUREAU_BACKUP_PASSPHRASE";

export const NEW_KEYS = `The backup's keys could not be opened, so the team's clients have new tokens, and the record a new signing key.
To keep the old ones, restore again with ${VARIABLE} or --keys.`;

/** Among the user's settings, apart from any data folder or backup. */
function passphraseFile(): string {
  return join(envPaths("bureau", { suffix: "" }).config, "backup-passphrase");
}

export function demandKeysIn(dir: string): void {
  if (!existsSync(join(dir, "gateway.json"))) throw codedError("FILE_NOT_FOUND", `${dir} holds no gateway.json.`);
}

/** What a new backup's keys are encrypted with, and what to tell its taker. */
export async function passphraseForBackup(): Promise<{ passphrase?: string; file?: string; advice: string }> {
  const given = variable(VARIABLE);
  if (given) return { passphrase: given, advice: `Its keys are encrypted with ${VARIABLE}.` };
  const file = passphraseFile();
  const passphrase = await ensurePassphrase(file);
  if (!passphrase)
    return { advice: `It holds no keys, since ${file} cannot be written. Set ${VARIABLE} to have them.` };
  const advice = `Its keys are encrypted with the passphrase in ${file}. Keep a copy of that, apart from the backup.`;
  return { passphrase, file, advice };
}

/** Fills a restored system's folder of secrets. False when it must get new ones. */
export async function bringKeys(backup: Backup, dir: string, to: string, keys: string | undefined): Promise<boolean> {
  if (keys) {
    demandKeysIn(keys);
    await cp(keys, to, { recursive: true });
    return true;
  }
  const given = variable(VARIABLE);
  if (await restoreKeys(backup, dir, to, given ?? (await keptPassphrase(passphraseFile())))) return true;
  if (given && backup.sealedKeys) throw codedError("PASSPHRASE_WRONG", `${VARIABLE} does not open the backup's keys.`);
  if (!variable("NATS_URL")) return false;
  const advice = `Set ${VARIABLE}, or name the deployment's folder of secrets with --keys.`;
  throw codedError("KEYS_MISSING", `The broker at NATS_URL admits only the system's own keys. ${advice}`);
}
