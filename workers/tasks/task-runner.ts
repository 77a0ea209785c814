import { randomBytes } from "node:crypto";
import { KeyedMutex } from "../../bus/connection/keyed-mutex.js";
import type { Delivery, Settlement } from "../../bus/queues/puller.js";
import { codedError, failure, messageOf, toFailure } from "../../contracts/errors/errors.js";
import type { ClaimReply, Instruction, ResultReply, Task, WorkResult } from "../../contracts/runtime/work.js";
import type { Skill } from "../../contracts/team/skill.js";
import type { Logger } from "../../telemetry/log.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import { parseTraceparent, type Tracer } from "../../telemetry/tracing.js";
import { behindFence } from "../confinement/fence.js";
import { type Attempt, contextOf } from "./context.js";
import { Countdown } from "./countdown.js";
import { execute, invalidOutput } from "./execute.js";
import type { Link } from "./journal.js";
import { type BrokerLease, Lease } from "./lease.js";
import { type Execution, resume, Suspended } from "./suspended.js";
import { type GatewayLink, TaskClient, untilAnswered } from "./task-client.js";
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
  /** Whether to ask for a run's next task with each result. */
  takesNext?(): boolean;
  suspended?: Suspended;
}

/** A queue message in hand, with its own task and those that are handed over after it. */
interface Hold {
  delivery: Delivery;
  nonce: string;
  /** No further task is asked for after this time. */
  until: number;
  /** When the latest result left. */
  reportedAt?: number;
}

/** A `none` task on its first delivery and younger than this starts without asking. */
const FRESH_MS = 1000;
/** A task delivered this often may be what keeps killing workers. */
const SUSPECT_DELIVERY = 3;
/** So long may one run keep a slot from the tasks in the queue. */
const HAND_OVER_MS = 1000;

const NOTHING_HAPPENED: WorkResult = {
  success: false,
  error: failure("ABORTED", "The task was stopped."),
  deliberate: true,
};

function settlementOf(instruction: Instruction): Settlement {
  return instruction === "superseded" ? "leave" : "ack";
}

/** A step whose task was sent out anew has had the deliveries that it lost. */
function deliveriesOf({ losses = 0 }: Task, { count }: Delivery): number {
  return count + losses;
}

async function report(gateway: TaskClient, result: WorkResult, carrier?: Delivery): Promise<ResultReply> {
  let next = carrier && { taskSeq: carrier.seq, delivery: carrier.count };
  const send = (): Promise<ResultReply> => {
    const reply = gateway.askOnce<ResultReply>({ op: "result", result, next });
    // By the time of a repeat, the queue may have been lost. It still gets what the first request was handed.
    next = undefined;
    return reply;
  };
  try {
    return await untilAnswered(send);
  } catch (error) {
    // A result that is too large, or is not JSON, still ends its step.
    return gateway.ask({ op: "result", result: invalidOutput(`The result was refused: ${messageOf(error)}`) });
  }
}

/** Takes one queue message from its delivery to its ack. */
export class TaskRunner {
  private readonly suspects = new KeyedMutex();
  /** Skills that outlive their task, whose late results may still matter. */
  private readonly stragglers = new Set<Promise<unknown>>();
  /** Nonces are stored with each result, so they are short: a random start, and a count. */
  private readonly nonceStart = randomBytes(6).toString("base64url");
  private taken = 0;

  private readonly suspended: Suspended;

  constructor(private readonly options: TaskRunnerOptions) {
    this.suspended = options.suspended ?? new Suspended();
  }

  async handle(delivery: Delivery): Promise<Settlement> {
    try {
      const task = delivery.message.json<Task>();
      if (deliveriesOf(task, delivery) < SUSPECT_DELIVERY) return await this.take(task, delivery, HAND_OVER_MS);
      // Suspects take turns, so that a poisonous task does not drag the same neighbours down each time.
      return await this.suspects.run("", () => this.take(task, delivery, 0));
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

  private async take(first: Task, delivery: Delivery, handOverMs: number): Promise<Settlement> {
    const nonce = this.nonceStart + (this.taken++).toString(36);
    const hold: Hold = { delivery, nonce, until: steadyNow() + handOverMs };
    let reply = await this.perform(first, hold);
    while (reply.next) reply = await this.perform(reply.next, hold);
    return settlementOf(reply.instruction);
  }

  private async perform(task: Task, hold: Hold): Promise<ResultReply> {
    const { delivery, reportedAt: grantedAt } = hold;
    const gateway = new TaskClient(this.options.gateway, task, hold.nonce);
    const skill = this.skillFor(task);
    if (!skill) return gateway.ask({ op: "defer" });

    let interrupt: (result?: WorkResult) => void = () => {};
    const interrupted = new Promise<WorkResult | undefined>((resolve) => {
      interrupt = resolve;
    });
    const { effect } = task;
    const earlier = this.suspended.take(task);
    const follows = earlier?.attempt.lease;
    const lease = new Lease(gateway, delivery, {
      effect,
      broker: this.options.broker,
      grantedAt,
      follows,
      onStop: interrupt,
    });
    const hasInput = "input" in task;
    const mayRunUnclaimed =
      effect === "none" && !earlier && grantedAt === undefined && deliveriesOf(task, delivery) === 1;
    const isFresh = hasInput && Date.now() - task.dispatchedAt < FRESH_MS;
    let claimed: ClaimReply | undefined;
    if (!mayRunUnclaimed) claimed = await lease.claim(!hasInput);
    else if (!isFresh) claimed = await lease.check(!hasInput);
    if (lease.instruction !== "proceed") return { instruction: lease.instruction };

    const timeOut = (): void => {
      if (execution.attempt.journal?.suspendsAtTimeOut()) return;
      const error = codedError("TIMEOUT", `${task.skill} took over ${task.timeoutMs} ms.`);
      interrupt({ success: false, error: toFailure(error), deliberate: false });
      lease.forfeit(error);
    };
    const countdown = new Countdown(task.timeoutMs, timeOut);
    const link = { task, gateway, lease, countdown };
    lease.keep();
    const execution: Execution = earlier
      ? resume(earlier, link)
      : this.begin(skill, hasInput ? task.input : claimed?.input, link);
    const { log } = execution.attempt;
    const [result, hasEnded] = await Promise.race([
      interrupted.then((told) => [told, false] as const),
      execution.result.then((own) => [own, true] as const),
    ]);
    countdown.stop();
    lease.end();
    if (lease.isSuspended) {
      this.suspended.keep(execution);
      this.options.onEnd?.(task.skill, "suspended");
      return { instruction: "drop" };
    }

    // A skill that has outlived its time-out has not freed the slot.
    const isFree = hasEnded && steadyNow() < hold.until && this.options.takesNext?.();
    hold.reportedAt = steadyNow();
    const reply = result
      ? await report(gateway, result, isFree ? delivery : undefined)
      : { instruction: lease.instruction };
    // A stopped skill may return half an answer, which must not pass for that of the worker that took over.
    if (!hasEnded && lease.signal.aborted && reply.instruction !== "superseded")
      this.reportLate(gateway, execution.result, task);
    this.options.onEnd?.(task.skill, result?.success ? "ok" : (result?.error.code ?? "ABORTED"));
    if (result?.success === false) log.info({ skill: task.skill, code: result.error.code }, "The task failed");
    else log.debug({ skill: task.skill }, result ? "The task succeeded" : "The task was stopped");
    return reply;
  }

  private begin(skill: Skill, input: unknown, { task, gateway, lease, countdown }: Link): Execution {
    const { tracer, deps, extendContext } = this.options;
    const traceId = parseTraceparent(task.traceparent)?.traceId;
    const log = this.options.log.child({ run: task.runId, step: task.step, trace_id: traceId });
    const attempt: Attempt = { task, gateway, lease, countdown, remarks: {}, log, deps, journal: undefined };
    const ctx = Object.assign(contextOf(attempt), extendContext?.(gateway, lease.signal));
    const run = async (): Promise<WorkResult> => {
      const result = await traced(tracer, task, skill, () => execute(skill, input, ctx, attempt.remarks));
      if (attempt.journal) await attempt.journal.finish();
      return result;
    };
    return { attempt, ctx, result: task.effect === "once" ? behindFence(() => lease.hasLapsed, run) : run() };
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
