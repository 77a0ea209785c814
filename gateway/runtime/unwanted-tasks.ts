import pMap from "p-map";
import { whenAvailable } from "../../bus/connection/requester.js";
import type { StreamMessage, Streams } from "../../bus/connection/streams.js";
import { taskIn } from "../../bus/queues/lanes.js";
import { deleteMessage } from "../../bus/queues/rewrite.js";
import { undeliveredTasks } from "../../bus/queues/undelivered.js";
import { streams } from "../../contracts/runtime/subjects.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import type { Decision } from "../../engine/decide/decide.js";
import { stepOf } from "../../engine/run/run.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import type { Workforce } from "../control/workforce.js";

const TASKS_AT_ONCE = 32;
/** Each sweep reads a role's whole backlog, so a stream of cancels is gathered. */
const SWEEP_MS = 2000;

/**
 * Removes the tasks of stopped steps where no worker is there to drop them. They would count toward their client's
 * bound, and start pods. What a gateway's death leaves is dropped by the next worker.
 */
export class UnwantedTasks {
  private byRole = new Map<string, Set<string>>();
  private sweptAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly bus: Streams,
    private readonly workforce: Pick<Workforce, "workersOf">,
  ) {}

  note({ run, events }: Decision): void {
    for (const event of events) {
      if (event.type !== "step.cancelled" && event.type !== "step.failed") continue;
      const { id, dispatch, claim } = stepOf(run, event.data.step);
      if (dispatch && claim?.attempt !== dispatch.attempt && this.workforce.workersOf(dispatch.role).length === 0)
        getOrInsert(this.byRole, dispatch.role, () => new Set()).add(`${run.id} ${id}`);
    }
  }

  async sweep(): Promise<void> {
    const { bus, byRole } = this;
    if (byRole.size === 0 || steadyNow() < this.sweptAt + SWEEP_MS) return;
    this.byRole = new Map();
    for (const [role, steps] of byRole) {
      const remove = async (message: StreamMessage): Promise<void> => {
        const { runId, step } = taskIn(message);
        if (steps.has(`${runId} ${step}`)) await whenAvailable(deleteMessage(bus, streams.tasks, message.seq, false));
      };
      for await (const messages of undeliveredTasks(bus, role, new Map()))
        await pMap(messages, remove, { concurrency: TASKS_AT_ONCE });
    }
    this.sweptAt = steadyNow();
  }
}
