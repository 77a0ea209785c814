import { existsSync, readdirSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { codedError } from "../../../contracts/errors/errors.js";
import { traitsOf } from "../../../contracts/team/builtin.js";
import { Deployer } from "../../../deploy/apply.js";
import { loadBackup, openBackup } from "../../../deploy/backup/backup.js";
import { recover, repeatRotations, replaceLostKeys } from "../../../deploy/backup/recovery.js";
import { keysIn, restoringFileIn } from "../../../deploy/dev/dev-file.js";
import { Keyring } from "../../../deploy/keyring.js";
import { loadTeam } from "../../../team/load.js";
import { clientNamed } from "../../base/connection.js";
import { configOf, dataDirOf, logLevel, variable } from "../../base/environment.js";
import { globalsOf, print } from "../../base/output.js";
import { stopRequested } from "../../base/service.js";
import { describeIngested } from "../../knowledge/ingest-files.js";
import { reindexAll } from "../../knowledge/rebuild.js";
import { idsOf } from "../../runs/runs.js";
import { localSystem } from "../local/local-system.js";
import { bringKeys, NEW_KEYS } from "./backup-keys.js";

const UNDONE = `What was erased or revoked after that time is back. Before you let anyone in, erase those customers and documents
again, and revoke or rotate those clients again: \`bureau clients\` lists them.`;

export async function restoreSystem(
  dir: string,
  options: { config?: string; keys?: string; keywordsOnly?: boolean },
  command: Command,
): Promise<void> {
  const backup = await openBackup(dir);
  const config = configOf(options);
  const { manifest, knowledge } = await loadTeam(config);
  if (manifest.name !== backup.team) {
    throw codedError(
      "TEAM_MISMATCH",
      `The backup is of team ${backup.team}, not ${manifest.name}. Name that team with --config.`,
    );
  }
  const dataDir = dataDirOf(globalsOf(command));
  if (existsSync(dataDir) && readdirSync(dataDir).length > 0) {
    throw codedError("SYSTEM_NOT_EMPTY", `${dataDir} is not empty. Name a new folder with --data.`);
  }
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const hasKeys = await bringKeys(backup, dir, keysIn(dataDir), options.keys);
  await writeFile(join(dataDir, ".gitignore"), "*\n");
  await writeFile(restoringFileIn(dataDir), "", { flush: true });
  // A signal's own ending would leave the broker running.
  void stopRequested().then(() => process.exit(130));

  let rotated: string[] = [];
  let pausedRoles: string[] = [];
  const system = await localSystem({
    ...{
      config,
      dataDir,
      port: 0,
      natsUrl: variable("NATS_URL"),
      keywordsOnly: options.keywordsOnly,
      logLevel: logLevel("error"),
    },
    isRestoring: true,
    async beforeDeploy(nc) {
      await loadBackup(nc, backup, dir, manifest.settings.broker.replicas);
      const keyring = new Keyring(keysIn(dataDir));
      const deployer = await Deployer.open(nc);
      if (hasKeys) rotated = await repeatRotations(deployer, keyring);
      else await replaceLostKeys(deployer, keyring);
      pausedRoles = await recover(deployer);
    },
  });
  let isLoaded = false;
  try {
    const dev = await system.start();
    await rm(restoringFileIn(dataDir));
    isLoaded = true;
    const admin = clientNamed(dev, "admin");
    const openRuns = (await idsOf(admin, {}, ["running", "needs_human_review"])).length;
    const { roles } = await admin.call("roles.list", {});
    // Nobody can reach this system to lift a pause, so the rebuilding would wait for ever.
    const indexWaitsFor = roles.filter(({ name, paused }) => paused && traitsOf(name).ingests).map(({ name }) => name);
    const documents = knowledge && indexWaitsFor.length === 0 ? await reindexAll(admin) : [];
    const ok = documents.every(({ status }) => status !== "failed");
    const restored = { ok, takenAt: backup.takenAt, openRuns, pausedRoles, newKeys: !hasKeys, rotated };
    print(command, { ...restored, documents, indexWaitsFor }, () =>
      [
        `Restored the system as it was at ${backup.takenAt}, with ${openRuns} open runs.`,
        UNDONE,
        ...(rotated.length > 0
          ? [`These clients keep the newer secrets of the keys given: ${rotated.join(", ")}.`]
          : []),
        indexWaitsFor.length > 0
          ? `The search index is not rebuilt. Resume ${indexWaitsFor.join(" and ")}, then run \`bureau reindex --all\`.`
          : describeIngested(documents, "It has no documents"),
        ...(hasKeys ? [] : [NEW_KEYS]),
        ...(pausedRoles.length > 0
          ? [
              `Paused: ${pausedRoles.join(", ")}. Start the system, see \`bureau reviews\`, then \`bureau roles resume\`.`,
            ]
          : []),
      ].join("\n"),
    );
  } finally {
    await system.stop();
    // It was empty before, and half a restore must not be started by mistake.
    if (!isLoaded) await rm(dataDir, { recursive: true, force: true });
  }
}
