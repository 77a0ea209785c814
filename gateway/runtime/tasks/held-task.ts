import { codedError } from "../../../contracts/errors/errors.js";
import type { TaskRequest } from "../../../contracts/runtime/work.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import { type Run, type Step, taskToken } from "../../../engine/run/run.js";

/** A task, as the worker that holds it has proved. */
export interface HeldTask {
  run: Run;
  step: Step;
  definition: Manifest;
}

/** The step whose task the request names. The token proves the task, and the subject proves the role. */
export function stepHeld(
  run: Run | undefined,
  role: string,
  { step: id, attempt, token }: TaskRequest,
): Omit<HeldTask, "definition"> {
  const step = run?.steps.get(id);
  const latest = step?.dispatch;
  const isRole = latest && (attempt < latest.attempt || (attempt === latest.attempt && latest.role === role));
  if (run && step && isRole && token === taskToken(run, id, attempt)) return { run, step };
  throw codedError("TASK_UNKNOWN", `Role ${role} was given no such task.`);
}
