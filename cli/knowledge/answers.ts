import type { Command } from "commander";
import { registerWhy } from "./why.js";

export function registerAnswers(program: Command): void {
  const answers = program.command("answers").description("See how questions were answered, and improve the answers");
  registerWhy(answers);
}
