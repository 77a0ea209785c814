import type { Command } from "commander";
import { configOption, examples } from "../../base/arguments.js";
import { configOf, requiredVariable } from "../../base/environment.js";
import { print } from "../../base/output.js";
import { clientsInForce } from "./deployed-system.js";

async function apply(
  options: { config?: string; keys: string; accounts?: boolean; force?: boolean },
  command: Command,
): Promise<void> {
  const { renderAccounts } = await import("../../../bus/connection/accounts.js");
  const { connectBus } = await import("../../../bus/connection/connect.js");
  const { Deployer, identitiesOf } = await import("../../../deploy/apply.js");
  const { Keyring } = await import("../../../deploy/keyring.js");
  const { loadTeam } = await import("../../../team/load.js");
  const team = await loadTeam(configOf(options));
  const keyring = new Keyring(options.keys);
  if (options.accounts) {
    const accounts = renderAccounts(
      identitiesOf(team.manifest, keyring, await clientsInForce(command, team.manifest, keyring)),
    );
    return print(command, { ok: true, accounts }, () => accounts);
  }
  if (!options.force) await (await import("../../../team/release.js")).demandRelease(team);
  const nc = await connectBus({
    url: requiredVariable("NATS_URL", "the broker's address"),
    seed: keyring.gateway(),
    name: "apply",
  });
  try {
    await (await import("../../../bus/connection/servers.js")).demandFlushing(nc, team.manifest.settings.broker);
    const deployer = await Deployer.open(nc);
    await deployer.apply(team, keyring, `bureau apply (${process.env.USER ?? "unknown"})`, true);
    print(command, { ok: true, hash: team.hash }, () => `Team ${team.manifest.name} is in force as ${team.hash}.`);
  } finally {
    await nc.close();
  }
}

export function registerApply(program: Command): void {
  program
    .command("apply")
    .description("Put a team in force on the broker at NATS_URL, and create its streams")
    .addOption(configOption())
    .requiredOption("--keys <dir>", "the folder of secrets, which are made when missing")
    .option("--accounts", "only print the broker's accounts. With BUREAU_URL, they cover clients added since")
    .option("--force", "go ahead even though the team differs from its lock or fails a policy test")
    .addHelpText("after", examples("bureau apply --keys keys --accounts > accounts.conf", "bureau apply --keys keys"))
    .action(apply);
}
