import { codedError } from "../../../contracts/errors/errors.js";
import type { TaskRequest } from "../../../contracts/runtime/work.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import { blobsIn } from "../../../contracts/values/json.js";
import { taskOf } from "../../../engine/run/effects.js";
import { type Run, type Step, stepsIn, taskToken } from "../../../engine/run/run.js";
import { answerOf } from "../../../engine/run/values.js";
import type { Services } from "../../services.js";

/** A task, as the worker that holds it has proved. */
export interface Holding {
  run: Run;
  step: Step;
  definition: Manifest;
}

/** The step whose task the request names. The token proves the task, and the subject proves the role. */
export function stepHeld(run: Run | undefined, role: string, { step: id, attempt, token }: TaskRequest): Step {
  const step = run?.steps.get(id);
  const latest = step?.dispatch;
  const isRole = latest && (attempt < latest.attempt || (attempt === latest.attempt && latest.role === role));
  if (run && step && isRole && token === taskToken(run, id, attempt)) return step;
  throw codedError("TASK_UNKNOWN", `Role ${role} was given no such task.`);
}

export async function holdingOf(
  { store, definitions }: Services,
  role: string,
  request: TaskRequest,
): Promise<Holding> {
  const { run } = await store.refresh(request.runId);
  const step = stepHeld(run, role, request);
  return { run: run as Run, step, definition: await definitions.get((run as Run).start.definition) };
}

/** All attempts of a step share the files that they wrote. */
export function taskAsOwner({ run, step }: Holding): string {
  return `task-${run.id}-${taskToken(run, step.id, 0)}`;
}

/** A worker reaches the files in its task's input and call results, as its scope sees them, and those that it wrote. */
export async function checkFiles(services: Services, holding: Holding, names: Iterable<string>): Promise<void> {
  const { run, step, definition } = holding;
  const lens = { run, definition, readable: step.dispatch?.terms.scope.data.read ?? [] };
  const results = stepsIn(run, step.children).map((child) => child.origin === "call" && answerOf(lens, child).output);
  const given = blobsIn([taskOf(run, definition, step.id)?.input, results]);
  for (const name of names) {
    if (given.has(name) || (await services.blobs.isOwnedBy(name, taskAsOwner(holding)))) continue;
    throw codedError("FILE_NOT_FOUND", "The task names a file that it was not given and did not write.");
  }
}
