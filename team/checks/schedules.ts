import { isBureauError, messageOf } from "../../contracts/errors/errors.js";
import { SYNC_CLIENT } from "../../contracts/knowledge/sync.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import type { Workflow } from "../../contracts/team/workflow.js";
import { own } from "../../contracts/values/json.js";
import { isCelName, render } from "../../engine/expressions.js";
import { coveringEntry, roleOf } from "../../engine/registry.js";
import { type Schedule, scheduleOf, tickVariables, timetableOf } from "../../engine/schedules/schedule.js";
import { violation, withDefaults } from "../../engine/schemas.js";
import { readsOf, textsIn } from "../compile/workflows.js";
import type { Problems } from "../source/problems.js";
import { describeMissing, fieldsNamed, lookUp } from "./fields.js";

/** Returns the next tick, if there is one. */
function checkCron(schedule: Schedule, problems: Problems): number | undefined {
  try {
    const next = timetableOf(schedule).after(Date.now());
    if (Number.isFinite(next)) return next;
    problems.error("CRON_INVALID", "never fires");
  } catch (error) {
    // Croner's own advice on the number of fields allows seven.
    const isOfFields = messageOf(error).includes("parts");
    const advice = 'write five fields, as in "0 9 * * MON", or six with seconds first';
    problems.error("CRON_INVALID", isOfFields ? advice : messageOf(error).replace(/^CronPattern: /, ""));
  }
  return undefined;
}

function checkClient(manifest: Manifest, { as: name, workflow }: Schedule, problems: Problems): void {
  if (name === SYNC_CLIENT) return;
  const client = own(manifest.clients, name);
  const role = client && roleOf(manifest, client.role);
  if (!client) {
    const known = Object.keys(manifest.clients).join(", ");
    problems.error("CLIENT_NOT_FOUND", `the team declares no client ${name}. There is: ${known}`);
  } else if (role && !coveringEntry(role.calls, workflow)) {
    problems.error(
      "GRANT_MISSING",
      `client ${name} may not start ${workflow}. Add it to the calls of role ${client.role}`,
    );
  }
}

/** Makes the input that the tick would, and holds it to the workflow's contract. */
function checkInput(schedule: Schedule, { input: contract }: Workflow, tick: number, problems: Problems): void {
  const variables = tickVariables(schedule, tick);
  const shape = { fields: { tick: fieldsNamed(...Object.keys(variables.tick)) } };
  const known = problems.found.length;
  for (const text of textsIn(schedule.input, problems)) {
    for (const read of readsOf(text).filter(([name]) => !isCelName(name))) {
      const { missing } = lookUp(shape, read);
      if (missing) text.problems.error("FIELD_UNKNOWN", describeMissing(read, missing));
    }
  }
  if (problems.found.length > known) return;
  try {
    const input = render(schedule.input, variables);
    const subject = `The input of ${schedule.workflow}`;
    const fault = contract && violation(contract, withDefaults(contract, input), "INPUT_INVALID", subject);
    if (fault) problems.error(fault.code, fault.message);
  } catch (error) {
    if (!isBureauError(error)) throw error;
    problems.error(error.code, error.message);
  }
}

export function checkSchedules(manifest: Manifest, name: string, workflow: Workflow, problems: Problems): void {
  const specs = [workflow.schedule ?? []].flat();
  for (const [at, spec] of specs.entries()) {
    const here = Array.isArray(workflow.schedule) ? problems.at(at) : problems;
    const schedule = scheduleOf(manifest, name, spec);
    if (specs.length > 1 && !spec.name) here.error("DEFINITION_INVALID", "needs a name, since there are several");
    else if (specs.findIndex((other) => other.name === spec.name) < at)
      here.at("name").error("NAME_TAKEN", "is the name of an earlier schedule");
    const next = checkCron(schedule, here.at("cron"));
    checkClient(manifest, schedule, here.at("as"));
    checkInput(schedule, workflow, next ?? Date.now(), here.at("input"));
  }
}
