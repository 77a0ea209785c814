import { randomUUID } from "node:crypto";
import { KeyedMutex } from "../../bus/connection/keyed-mutex.js";
import type { Delivery, Settlement } from "../../bus/queues/puller.js";
import { codedError, failure, messageOf, toFailure } from "../../contracts/errors/errors.js";
import type { ClaimReply, Instruction, Task, WorkResult } from "../../contracts/runtime/work.js";
import type { Skill } from "../../contracts/team/skill.js";
import type { Logger } from "../../telemetry/log.js";
import { parseTraceparent, type Tracer } from "../../telemetry/tracing.js";
import { behindFence } from "../confinement/fence.js";
import { contextOf, type Remarks } from "./context.js";
import { Countdown } from "./countdown.js";
import { execute, invalidOutput } from "./execute.js";
import { type BrokerLease, Lease } from "./lease.js";
import { type GatewayLink, TaskClient } from "./task-client.js";
import { traced } from "./task-span.js";

export interface TaskRunnerOptions {
  gateway: GatewayLink;
  /** By "name@version". */
  skills: Map<string, Skill>;
  /** The hash of the contract that each skill's code has here. */
  contracts?: Map<string, string>;
  broker?: BrokerLease;
  deps?: unknown;
  /** Gives what the role adds to each task's context. */
  extendContext?(gateway: TaskClient, signal: AbortSignal): object;
  log: Logger;
  tracer: Tracer;
  /** `outcome` is "ok", or an error's code. */
  onEnd?(skill: string, outcome: string): void;
}

/** A `none` task on its first delivery and younger than this starts without a claim. */
const FRESH_MS = 1000;
/** A task delivered this often may be what keeps killing workers. */
const SUSPECT_DELIVERY = 3;

const NOTHING_HAPPENED: WorkResult = {
  success: false,
  error: failure("ABORTED", "The task was stopped."),
  deliberate: true,
};

function settlementOf(instruction: Instruction): Settlement {
  return instruction === "superseded" ? "leave" : "ack";
}

async function report(gateway: TaskClient, result: WorkResult): Promise<Instruction> {
  const send = async (sent: WorkResult): Promise<Instruction> =>
    (await gateway.ask<ClaimReply>({ op: "result", result: sent })).instruction;
  // A result that is too large, or is not JSON, still ends its step.
  return send(result).catch((error: unknown) => send(invalidOutput(`The result was refused: ${messageOf(error)}`)));
}

/** Takes one task from its delivery to its ack. */
export class TaskRunner {
  private readonly suspects = new KeyedMutex();
  /** Skills that outlive their task, whose late results may still matter. */
  private readonly stragglers = new Set<Promise<unknown>>();

  constructor(private readonly options: TaskRunnerOptions) {}

  async handle(delivery: Delivery): Promise<Settlement> {
    const take = (): Promise<Settlement> => this.take(delivery);
    try {
      // Suspects take turns, so that a poisonous task does not drag the same neighbours down each time.
      return await (delivery.count >= SUSPECT_DELIVERY ? this.suspects.run("", take) : take());
    } catch (error) {
      const { code, retryable } = toFailure(error);
      this.options.log.warn({ code, taskSeq: delivery.seq }, "A task could not be taken");
      return retryable ? "leave" : "ack";
    }
  }

  async waitForStragglers(): Promise<void> {
    await Promise.all(this.stragglers);
  }

  /** Code that gives what the run would refuse must not get to act first. */
  private skillFor({ format, skill: id, contract, runId }: Task): Skill | undefined {
    const own = this.options.contracts?.get(id);
    if (!contract || !own || own === contract) return format === 1 ? this.options.skills.get(id) : undefined;
    const message =
      "The skill's contract has changed since this run began. Put it back, and give the change a new version";
    this.options.log.warn({ code: "CONTRACT_MISMATCH", skill: id, run: runId }, message);
    return undefined;
  }

  private async take(delivery: Delivery): Promise<Settlement> {
    const task = delivery.message.json<Task>();
    const gateway = new TaskClient(this.options.gateway, task, randomUUID());
    const skill = this.skillFor(task);
    if (!skill) return settlementOf((await gateway.ask<ClaimReply>({ op: "defer" })).instruction);

    let interrupt: (result?: WorkResult) => void = () => {};
    const interrupted = new Promise<WorkResult | undefined>((resolve) => {
      interrupt = resolve;
    });
    const lease = new Lease(gateway, delivery, { effect: task.effect, broker: this.options.broker, onStop: interrupt });
    const hasInput = "input" in task;
    const isFresh = task.effect === "none" && delivery.count === 1 && Date.now() - task.dispatchedAt < FRESH_MS;
    const claimed = isFresh && hasInput ? undefined : await lease.claim(!hasInput);
    if (lease.instruction !== "proceed") return settlementOf(lease.instruction);

    const timeOut = (): void => {
      const error = codedError("TIMEOUT", `${task.skill} took over ${task.timeoutMs} ms.`);
      interrupt({ success: false, error: toFailure(error), deliberate: false });
      lease.forfeit(error);
    };
    const countdown = new Countdown(task.timeoutMs, timeOut);
    const traceId = parseTraceparent(task.traceparent)?.traceId;
    const log = this.options.log.child({ run: task.runId, step: task.step, trace_id: traceId });
    const remarks: Remarks = {};
    const ctx = contextOf({ task, gateway, lease, countdown, remarks, log, deps: this.options.deps });
    Object.assign(ctx, this.options.extendContext?.(gateway, lease.signal));
    lease.keep();
    const input = hasInput ? task.input : claimed?.input;
    const run = (): Promise<WorkResult> =>
      traced(this.options.tracer, task, skill, () => execute(skill, input, ctx, remarks));
    const execution = task.effect === "once" ? behindFence(() => lease.hasLapsed, run) : run();
    const [result, hasEnded] = await Promise.race([
      interrupted.then((told) => [told, false] as const),
      execution.then((own) => [own, true] as const),
    ]);
    countdown.stop();
    lease.end();

    const instruction = result ? await report(gateway, result) : lease.instruction;
    // A stopped skill may return half an answer, which must not pass for that of the worker that took over.
    if (lease.signal.aborted && !hasEnded && instruction !== "superseded") this.reportLate(gateway, execution, task);
    this.options.onEnd?.(task.skill, result?.success ? "ok" : (result?.error.code ?? "ABORTED"));
    if (result?.success === false) log.info({ skill: task.skill, code: result.error.code }, "The task failed");
    else log.debug({ skill: task.skill }, result ? "The task succeeded" : "The task was stopped");
    return settlementOf(instruction);
  }

  private reportLate(gateway: TaskClient, execution: Promise<WorkResult>, { effect }: Task): void {
    if (effect === "none") {
      report(gateway, NOTHING_HAPPENED).catch(() => {});
      return;
    }
    const reported = execution.then((late) => report(gateway, late)).catch(() => {});
    this.stragglers.add(reported);
    void reported.then(() => this.stragglers.delete(reported));
  }
}
