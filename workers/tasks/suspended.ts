import { LRUCache } from "lru-cache";
import type { Task, WorkResult } from "../../contracts/runtime/work.js";
import type { SkillContext } from "../../contracts/team/skill.js";
import { hashOf } from "../../contracts/values/json.js";
import type { Attempt } from "./context.js";
import type { Link } from "./journal.js";

/** A skill's code, part of the way through. */
export interface Execution {
  attempt: Attempt;
  ctx: SkillContext;
  result: Promise<WorkResult>;
}

const KEPT_MAX = 1000;
const KEPT_MS = 600_000;

/** What the code has read stays with it, so it goes on only under the same terms. */
function keyOf({ runId, step, skill, scope, client }: Task): string {
  return hashOf(runId, step, skill, scope, client);
}

/**
 * Code that waits is kept for a while, so that it can go on from where it stands if its task comes back here. Any
 * worker can do without: it runs the code from its start, on the recorded answers.
 */
export class Suspended {
  private readonly kept = new LRUCache<string, Execution>({ max: KEPT_MAX, ttl: KEPT_MS, ttlAutopurge: true });

  /** With `replays`, code goes on only if it woke by itself. That shows in a test what a restart would. */
  constructor(private readonly replays = false) {}

  keep(execution: Execution): void {
    this.kept.set(keyOf(execution.attempt.task), execution);
  }

  take(task: Task): Execution | undefined {
    if (task.attempt === 1 || this.kept.size === 0) return undefined;
    const key = keyOf(task);
    const execution = this.kept.get(key);
    this.kept.delete(key);
    return this.replays && !execution?.attempt.journal?.hasWoken ? undefined : execution;
  }
}

export function resume(execution: Execution, link: Link): Execution {
  const { task } = link;
  Object.assign(execution.attempt, link);
  Object.assign(execution.ctx, { attempt: task.try, today: task.today, limits: task.limits });
  execution.attempt.journal?.resume(link);
  return execution;
}
