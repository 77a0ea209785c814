import type { Command } from "commander";
import type { ScheduledRun, ScheduleView } from "../../contracts/api/schedules.js";
import { examples } from "../base/arguments.js";
import { chosen, forEachOf } from "../base/bulk.js";
import { connect } from "../base/connection.js";
import { failIf, print, table } from "../base/output.js";

interface Options {
  all?: boolean;
  reason?: string;
}

/** As the zone's clock shows it, since the cron pattern is written for that. */
function timeIn(timeZone: string, instant: string): string {
  return new Date(instant).toLocaleString("sv", { timeZone });
}

function describeStatus({ status, code }: ScheduledRun): string {
  return code ? `${status} (${code})` : status;
}

function rowOf({ name, cron, timeZone, as, paused, next, last, skipped }: ScheduleView): unknown[] {
  const upcoming = paused ? "paused" : next && timeIn(timeZone, next);
  const previous = last && `${timeIn(timeZone, last.tick)} ${describeStatus(last)}`;
  return [name, cron, timeZone, as, upcoming, previous, last?.runId, skipped];
}

function notesOn({ name, timeZone, paused, lastSkip }: ScheduleView): string[] {
  const notes = paused ? [`${name} is paused by ${paused.by}${paused.reason ? `: ${paused.reason}` : "."}`] : [];
  if (!lastSkip) return notes;
  const { count, reason, from, to } = lastSkip;
  const ticks = count === 1 ? "the tick of" : `${count} ticks, from ${timeIn(timeZone, from)} to`;
  return [...notes, `${name} last skipped ${ticks} ${timeIn(timeZone, to)} (${reason}).`];
}

async function list(_options: object, command: Command): Promise<void> {
  const { schedules } = await connect(command).call("schedules.list", {});
  const head = ["SCHEDULE", "CRON", "ZONE", "AS", "NEXT", "LAST", "RUN", "SKIPPED"];
  const parts = (): string[] => [
    table(head, schedules.map(rowOf), "No workflow has a schedule."),
    schedules.flatMap(notesOn).join("\n"),
  ];
  print(command, { schedules }, () => parts().filter(Boolean).join("\n\n"));
}

function change(action: "pause" | "resume"): (named: string[], options: Options, command: Command) => Promise<void> {
  return async (named, { all, reason }, command) => {
    const client = connect(command);
    const every = async (): Promise<string[]> =>
      (await client.call("schedules.list", {})).schedules.map(({ name }) => name);
    const send = (schedule: string): Promise<object> => client.call(`schedules.${action}`, { schedule, reason });
    await forEachOf(command, await chosen(named, all, every), send, () => `${action}d`);
  };
}

async function trigger(schedule: string, { key }: { key?: string }, command: Command): Promise<void> {
  const run = await connect(command).call("schedules.trigger", { schedule, key });
  print(command, run, () => `Run ${run.runId}: ${describeStatus(run)}`);
  failIf(run.status === "failed");
}

export function registerSchedules(program: Command): void {
  const schedules = program
    .command("schedules")
    .description("See each schedule's next and last run; pause, resume and trigger it")
    .addHelpText(
      "after",
      examples(
        "bureau schedules",
        'bureau schedules pause payroll --reason "the bank is closed"',
        "bureau schedules trigger report.weekly",
      ),
    );
  schedules.command("list", { isDefault: true }).description("List schedules").action(list);
  schedules
    .command("pause [schedule...]")
    .description("Skip its ticks. Open runs go on")
    .option("--reason <text>", "why")
    .option("--all", "every schedule")
    .action(change("pause"));
  schedules
    .command("resume [schedule...]")
    .description("Go on from the next tick")
    .option("--all", "every schedule")
    .action(change("resume"));
  schedules
    .command("trigger <schedule>")
    .description("Start its run now")
    .option("--key <key>", "an idempotency key, so that a repeat starts no second run")
    .action(trigger);
}
