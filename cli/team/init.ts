import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { examples } from "../base/arguments.js";
import { print } from "../base/output.js";

export function registerInit(program: Command): void {
  program
    .command("init <dir>")
    .description("Start a team of your own in a new folder")
    .addOption(
      new Option("--template <name>", "the team to start from")
        .choices(["starter", "support", "policy"])
        .default("starter"),
    )
    .addHelpText("after", examples("bureau init my-team", "bureau init desk --template support"))
    .action(async (dir: string, { template }: { template: string }, command: Command) => {
      await (await import("./scaffold.js")).scaffold(resolve(dir), template);
      print(
        command,
        { ok: true, dir: resolve(dir), template },
        () => `Made a ${template} team in ${dir}. In that folder:\n  npm install\n  npm test\n  npm start`,
      );
    });
}
