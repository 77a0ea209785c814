import type { Command } from "commander";
import { codedError } from "../../../contracts/errors/errors.js";
import { keysIn } from "../../../deploy/dev/dev-file.js";
import { examples } from "../../base/arguments.js";
import { readDevFile } from "../../base/connection.js";
import { dataDirOf, requiredVariable } from "../../base/environment.js";
import { globalsOf, print } from "../../base/output.js";

async function backup(
  folder: string | undefined,
  { keys, out = folder }: { keys?: string; out?: string },
  command: Command,
): Promise<void> {
  if (!out) throw codedError("USAGE", "Name a new folder for the backup.");
  const { connectBus } = await import("../../../bus/connection/connect.js");
  const { takeBackup } = await import("../../../deploy/backup/backup.js");
  const { Keyring } = await import("../../../deploy/keyring.js");
  const { demandKeysIn, passphraseForBackup } = await import("./backup-keys.js");
  if (keys) demandKeysIn(keys);
  const globals = globalsOf(command);
  const url = keys ? requiredVariable("NATS_URL", "the broker's address") : readDevFile(globals).natsUrl;
  const keyring = new Keyring(keys ?? keysIn(dataDirOf(globals)));
  const { passphrase, file, advice } = await passphraseForBackup();
  const nc = await connectBus({ url, seed: keyring.gateway(), name: "backup" });
  const { takenAt, streams } = await takeBackup(nc, keyring, out, passphrase).finally(() => nc.close());
  const bytes = streams.reduce((sum, { state }) => sum + state.bytes, 0);
  print(
    command,
    { ok: true, dir: out, takenAt, bytes, keys: passphrase ? "encrypted" : "omitted", passphraseFile: file },
    () => `Saved to ${out}. It holds customers' data and unmasked originals, so guard it.\n${advice}`,
  );
}

export function registerBackup(program: Command): void {
  program
    .command("backup [dir]")
    .description("Save a running system's runs, record, documents and encrypted keys into a new folder")
    .option("--out <dir>", "the same as the argument")
    .option("--keys <dir>", "the folder of secrets, for the broker at NATS_URL (default: those of `bureau dev`)")
    .addHelpText("after", examples("bureau backup backups/monday"))
    .action(backup);
}
