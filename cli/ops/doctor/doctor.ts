import type { Command } from "commander";
import { configOption } from "../../base/arguments.js";
import { print } from "../../base/output.js";

const MARKS = { ok: "ok  ", warn: "warn", fail: "FAIL" };

async function doctor(options: { config?: string }, command: Command): Promise<void> {
  const { machineFindings } = await import("./machine.js");
  const { systemFindings } = await import("./system.js");
  const checks = [...(await machineFindings(options, command)), ...(await systemFindings(command))];
  const ok = checks.every(({ status }) => status !== "fail");
  const lines = checks.map(
    ({ status, name, message, fix }) => `${MARKS[status]}  ${name}: ${message}${fix ? `\n      Fix: ${fix}` : ""}`,
  );
  print(command, { ok, checks }, () => lines.join("\n"));
}

export function registerDoctor(program: Command): void {
  program
    .command("doctor")
    .description("Name what is wrong with this machine or the running system, and the fix")
    .addOption(configOption())
    .action(doctor);
}
