import type { Command } from "commander";
import { print } from "../base/output.js";

export function registerSchemas(program: Command): void {
  program
    .command("schemas [dir]")
    .description("Write JSON Schemas of a team's YAML files, for editors")
    .action(async (dir: string | undefined, _options: object, command: Command) => {
      const files = await (await import("./scaffold.js")).writeSchemas(dir ?? ".");
      print(command, { ok: true, files }, () => `Wrote ${files.join(", ")}.`);
    });
}
