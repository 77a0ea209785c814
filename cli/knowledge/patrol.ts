import type { Command } from "commander";
import type { BureauClient } from "../../client/client.js";
import { codedError } from "../../contracts/errors/errors.js";
import type { PatrolReport } from "../../contracts/knowledge/patrol.js";
import { examples } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { describeFailure, print, progress } from "../base/output.js";

async function patrolNow(client: BureauClient): Promise<PatrolReport> {
  for (let since: number | undefined; ; ) {
    const reply = await client.call("patrol.run", { since, wait: 10 });
    if (reply.report) return reply.report;
    since = reply.since;
    progress("The patrol is under way. It goes on if you stop waiting.", true);
  }
}

async function lastPatrol(client: BureauClient): Promise<PatrolReport> {
  const { report } = await client.call("patrol.last", {});
  if (report) return report;
  throw codedError("PATROL_NOT_FOUND", "No patrol has run yet. Run `bureau patrol`.");
}

function describe(report: PatrolReport): string {
  const { ok, startedAt, documents, findings, omitted, released, outdated, paused, error } = report;
  return [
    ...findings.map(({ outcome, path, message }) => `${outcome.padEnd(13)}${path}: ${message}`),
    omitted > 0 && `${omitted} more findings are in the gateway's log.`,
    released > 0 && `Released from quarantine: ${released}.`,
    outdated > 0 && `Indexed with another model or release: ${outdated}. Run \`bureau reindex\`.`,
    paused.length > 0 && `Paused until it passes: ${paused.join(", ")}.`,
    error && `It could not finish. ${describeFailure(error)}`,
    `The patrol of ${startedAt} ${ok ? "passed" : "failed"}. Documents: ${documents}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function registerPatrol(program: Command): void {
  program
    .command("patrol")
    .description("Check source files, originals, the index and required roles, and repair what can be repaired")
    .option("--last", "show the last patrol's report, and start none")
    .addHelpText("after", examples("bureau patrol", "bureau patrol --last --json"))
    .action(async ({ last }: { last?: boolean }, command: Command) => {
      const report = await (last ? lastPatrol : patrolNow)(connect(command));
      print(command, report, () => describe(report));
    });
}
