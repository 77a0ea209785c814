import type { Command } from "commander";
import { configOption, examples } from "../../base/arguments.js";

export function registerRestore(program: Command): void {
  program
    .command("restore <dir>")
    .description("Bring a backup back into an empty data folder, or onto the empty broker at NATS_URL")
    .addOption(configOption())
    .option("--keys <dir>", "the system's folder of secrets, in place of those in the backup")
    .option("--keywords-only", "rebuild the search index without models")
    .addHelpText("after", examples("bureau restore backups/monday --data .bureau-restored"))
    .action(async (dir: string, options: object, command: Command) =>
      (await import("./restore-system.js")).restoreSystem(dir, options, command),
    );
}
