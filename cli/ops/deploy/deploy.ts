import { join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { codedError } from "../../../contracts/errors/errors.js";
import { configOption, examples } from "../../base/arguments.js";
import { configOf } from "../../base/environment.js";
import { note, print } from "../../base/output.js";
import { packageFile } from "../../base/package-file.js";
import { clientsInForce, deployedSystem, refuseDroppedVersions } from "./deployed-system.js";

interface Options {
  config?: string;
  out?: string;
  image?: string;
  force?: boolean;
}

async function deploy(options: Options, command: Command): Promise<void> {
  const { identitiesOf } = await import("../../../deploy/apply.js");
  const { writeDeploymentFiles } = await import("../../../deploy/containers/files.js");
  const { Keyring } = await import("../../../deploy/keyring.js");
  const { processSecretsOf } = await import("../../../deploy/containers/secrets.js");
  const { loadTeam } = await import("../../../team/load.js");
  const team = await loadTeam(configOf(options));
  if (!options.force) await (await import("../../../team/release.js")).demandRelease(team);
  const running = deployedSystem(command);
  if (!running) note("No running system was checked for open runs. For an upgrade, set BUREAU_URL and BUREAU_TOKEN.");
  else if (!options.force) await refuseDroppedVersions(running, team.manifest);

  const context = team.dir ?? resolve(".");
  const outDir = resolve(options.out ?? join(context, "deploy"));
  const keyring = new Keyring(join(outDir, "keys"));
  const secrets = processSecretsOf(team, keyring, process.env);
  if (secrets.missing.length > 0 && !options.force) {
    throw codedError(
      "SECRET_MISSING",
      `Set ${secrets.missing.join(", ")} for the team's Secrets, or add --force to fill them in yourself.`,
    );
  }
  const identities = identitiesOf(team.manifest, keyring, await clientsInForce(command, team.manifest, keyring));
  const image = options.image ?? `${team.manifest.name}:local`;
  await writeDeploymentFiles({ team, keyring, identities, secrets, image, context, outDir, packageDir: packageFile() });
  print(command, { ok: true, dir: outDir, hash: team.hash, missingSecrets: secrets.missing }, () =>
    [
      `Wrote ${relative(".", outDir)}. Keep its keys folder safe, and out of git.`,
      "  values.yaml, nats-accounts.yaml, keys/secrets.yaml   for Kubernetes",
      "  compose.yaml                                          for one machine",
      `The steps are in ${packageFile("docs", "deploying.md")}.`,
    ].join("\n"),
  );
}

export function registerDeploy(program: Command): void {
  program
    .command("deploy")
    .description("Write a team's Helm values, Secrets, broker accounts and Compose file")
    .addOption(configOption())
    .option("--out <dir>", "where to write them (default: deploy in the team's folder)")
    .option("--image <name>", "the image that holds the team")
    .option("--force", "despite a dropped version, a differing lock, a failing policy test or an unset secret")
    .addHelpText("after", examples("bureau deploy --image registry.example/support:1.4"))
    .action(deploy);
}
