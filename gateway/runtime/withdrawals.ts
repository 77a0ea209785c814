import pMap from "p-map";
import { whenAvailable } from "../../bus/connection/requester.js";
import type { StreamMessage, Streams } from "../../bus/connection/streams.js";
import { taskIn } from "../../bus/queues/lanes.js";
import { deleteMessage } from "../../bus/queues/rewrite.js";
import { undeliveredTasks } from "../../bus/queues/undelivered.js";
import { hasCode } from "../../contracts/errors/errors.js";
import { streams } from "../../contracts/runtime/subjects.js";
import { servedVersions } from "../../engine/registry.js";
import type { Logger } from "../../telemetry/log.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import type { ControlLog } from "../control/control-log.js";
import type { Peers } from "../control/peers.js";
import type { Workforce } from "../control/workforce.js";
import type { Agenda } from "./agenda.js";
import { explain } from "./explain.js";
import type { RunHandler } from "./run-handler.js";

interface WithdrawalParts {
  bus: Streams;
  control: ControlLog;
  agenda: Pick<Agenda, "breakers">;
  workforce: Pick<Workforce, "backlogOf">;
  peers: Pick<Peers, "seniors">;
  handler: RunHandler;
  log: Logger;
}

const TASKS_AT_ONCE = 32;
/** For each older gateway, how long this one leaves the work to it. */
const PATIENCE_MS = 5000;

/**
 * Takes back from the broker the tasks that a pause or an open breaker has overtaken, and that no worker has been given.
 * Their steps are put on hold, so an autoscaler that counts the broker's tasks starts no pod only to find that out.
 */
export class Withdrawals {
  /** By role, what stood in its way when its tasks were last read, since when, and how far they have been read. */
  private readonly reads = new Map<string, { obstacles: string; since: number; cursors: Map<string, number> }>();

  constructor(private readonly parts: WithdrawalParts) {}

  async pass(until: AbortSignal): Promise<void> {
    const { bus, control, agenda, workforce, peers } = this.parts;
    for (const role of this.blockedRoles()) {
      if (workforce.backlogOf(role) === 0) continue;
      // A new pause or probe is a new revision, and a breaker that opens again has a new time.
      const obstacles = [
        control.revision,
        ...[...agenda.breakers.values()].flatMap(({ openUntil }) => openUntil ?? []),
      ].join();
      const last = this.reads.get(role);
      const read =
        last?.obstacles === obstacles ? last : { obstacles, since: last?.since ?? steadyNow(), cursors: new Map() };
      this.reads.set(role, read);
      if (steadyNow() < read.since + peers.seniors * PATIENCE_MS) continue;
      for await (const messages of undeliveredTasks(bus, role, read.cursors)) {
        await pMap(messages, (message) => this.withdraw(message), { concurrency: TASKS_AT_ONCE });
        if (until.aborted) return;
      }
    }
  }

  private blockedRoles(): Set<string> {
    const { control, agenda } = this.parts;
    const roles = new Set(control.state.paused.keys());
    const served = agenda.breakers.size > 0 ? servedVersions(control.team.manifest, "*") : [];
    for (const { role, skill } of served) if (this.isBroken(skill.id)) roles.add(role);
    for (const role of this.reads.keys()) if (!roles.has(role)) this.reads.delete(role);
    return roles;
  }

  private isBroken(skill: string): boolean {
    return this.parts.agenda.breakers.get(skill)?.openUntil !== undefined;
  }

  /** On the record first: a message that outlives its attempt is dropped by whoever meets it next. */
  private async withdraw(message: StreamMessage): Promise<void> {
    const { bus, control, handler, log } = this.parts;
    const { runId, step, attempt, role, skill } = taskIn(message);
    if (!control.state.paused.has(role) && !this.isBroken(skill)) return;
    const isOver = await handler.execute(runId, { type: "withdraw", data: { step, attempt } }).then(
      ({ reply }) => reply?.instruction === "drop",
      (error: unknown) => {
        if (explain(log, error, runId).retryable) throw error;
        return hasCode(error, "RUN_REMOVED", "RUN_NOT_FOUND");
      },
    );
    if (isOver) await whenAvailable(deleteMessage(bus, streams.tasks, message.seq, false));
  }
}
