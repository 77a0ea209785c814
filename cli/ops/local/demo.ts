import type { Command } from "commander";

export function registerDemo(program: Command): void {
  program
    .command("demo")
    .description("Start a throwaway system, and show a cited answer, a refusal and a verified record")
    .option("--keywords-only", "search without models")
    .action(async (options: { keywordsOnly?: boolean }, command: Command) =>
      (await import("./run-demo.js")).runDemo(options, command),
    );
}
