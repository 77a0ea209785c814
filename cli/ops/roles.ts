import type { Command } from "commander";
import type { RoleView, TaskState } from "../../contracts/runtime/views.js";
import { examples } from "../base/arguments.js";
import { chosen, forEachOf } from "../base/bulk.js";
import { connect } from "../base/connection.js";
import { print, table } from "../base/output.js";

interface Options {
  all?: boolean;
  reason?: string;
}

const STATES: Record<TaskState, string> = {
  queued: "queued or in hand",
  paused: "paused",
  breaker: "behind a breaker",
  no_room: "without room in the queue",
  retry: "to be retried",
  version: "without their version",
};

function rowOf({
  name,
  state,
  workers,
  backlog,
  tasks,
  callsPerSecond,
  breakers,
}: RoleView): Array<string | number | null> {
  if (state === "caller") return [name, state, null, null, null, null];
  const parts = Object.entries(STATES).flatMap(([why, words]) => {
    const count = tasks[why as TaskState];
    return count > 0 ? `${count} ${words}` : [];
  });
  if (callsPerSecond) parts.push(`at most ${callsPerSecond} a second`);
  const open = breakers.map(({ skill }) => skill);
  return [name, state.replace("_", " "), workers, backlog, open.join(", ") || null, parts.join(", ") || null];
}

async function list(_options: object, command: Command): Promise<void> {
  const { roles, keys } = await connect(command).call("roles.list", {});
  const waits = keys.map(({ workflow, waiting }) => [workflow, waiting]);
  print(command, { roles, keys }, () =>
    [
      table(["ROLE", "STATE", "WORKERS", "BACKLOG", "OPEN BREAKERS", "TASKS"], roles.map(rowOf)),
      ...(keys.length > 0 ? [table(["WORKFLOW", "WAITING FOR THEIR KEY"], waits)] : []),
    ].join("\n\n"),
  );
}

function change(action: "pause" | "resume"): (named: string[], options: Options, command: Command) => Promise<void> {
  return async (named, { all, reason }, command) => {
    const client = connect(command);
    const serving = async (): Promise<string[]> =>
      (await client.call("roles.list", {})).roles.flatMap(({ name, state }) => (state === "caller" ? [] : name));
    const send = (role: string): Promise<object> => client.call(`roles.${action}`, { role, reason });
    await forEachOf(command, await chosen(named, all, serving), send, () => `${action}d`);
  };
}

async function resetBreakers(skills: string[], _options: object, command: Command): Promise<void> {
  const client = connect(command);
  await forEachOf(
    command,
    skills,
    (skill) => client.call("breakers.reset", { skill }),
    () => "reset",
  );
}

export function registerRoles(program: Command): void {
  const roles = program
    .command("roles")
    .description("See each role's workers and backlog; pause and resume it")
    .addHelpText(
      "after",
      examples(
        "bureau roles",
        'bureau roles pause mailer --reason "SMTP is down"',
        "bureau roles reset-breaker orders.history@1",
      ),
    );
  roles.command("list", { isDefault: true }).description("List roles").action(list);
  roles
    .command("pause [role...]")
    .description("Hold new tasks. Those under way finish")
    .option("--reason <text>", "why")
    .option("--all", "every role")
    .action(change("pause"));
  roles
    .command("resume [role...]")
    .description("Let held tasks go on")
    .option("--all", "every role")
    .action(change("resume"));
  roles.command("reset-breaker <skill...>").description("Put a skill back into routing").action(resetBreakers);
}
