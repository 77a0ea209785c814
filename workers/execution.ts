import { failure, fieldFailure, isBureauError, toFailure, zodProblems } from "../contracts/errors.js";
import type { Skill, SkillContext } from "../contracts/skill.js";
import { skillId } from "../contracts/skill.js";
import type { WorkResult } from "../contracts/work.js";
import { traceOf } from "../telemetry/faults.js";
import { refusalIn } from "./confinement/terms.js";
import type { Remarks } from "./context.js";

export function invalidOutput(reason: string): WorkResult {
  return { success: false, error: failure("OUTPUT_INVALID", reason), deliberate: false };
}

/** Runs a skill between its two contracts, refinements included. It never rejects. */
export async function execute(skill: Skill, given: unknown, ctx: SkillContext, remarks: Remarks): Promise<WorkResult> {
  const id = skillId(skill);
  try {
    const input = await skill.input.safeParseAsync(given);
    if (!input.success) {
      const error = fieldFailure("INPUT_INVALID", `The input of ${id}`, zodProblems(input.error));
      return { success: false, error, deliberate: true };
    }
    const output = await skill.output.safeParseAsync(await skill.run?.(input.data, ctx as SkillContext<never>));
    if (output.success) return { success: true, output: output.data ?? null, ...remarks };
    const error = fieldFailure("OUTPUT_INVALID", `The output of ${id}`, zodProblems(output.error));
    return { success: false, error: { ...error, retryable: true }, deliberate: false };
  } catch (error) {
    const refusal = refusalIn(error);
    if (refusal)
      return {
        success: false,
        error: failure(refusal.code, refusal.message),
        deliberate: isBureauError(error) && !ctx.signal.aborted,
      };
    // A skill that was stopped half-way has not said whether it acted, whatever it wraps the abort in.
    const deliberate = isBureauError(error) && !ctx.signal.aborted;
    if (!deliberate && !ctx.signal.aborted)
      ctx.log.warn(traceOf(error), "The skill threw. The run's record has the message");
    return { success: false, error: toFailure(error, "SKILL_FAILED"), deliberate };
  }
}
