import type { Published } from "../../bus/connection/streams.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { type Recorded, runEventsOf } from "../../contracts/events/codec.js";
import { type Commit, isRunChain } from "../../contracts/events/commit.js";
import type { DeferReason, RunEvent } from "../../contracts/events/run-events.js";
import { subjects } from "../../contracts/runtime/subjects.js";
import type { Task } from "../../contracts/runtime/work.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { fitting } from "../../contracts/values/limits.js";
import { activeProfile } from "../../engine/control.js";
import { callCapOf } from "../../engine/registry.js";
import { callsForOutcome, queuedTasksOf, tasksOf } from "../../engine/run/effects.js";
import { outcomeMessage } from "../../engine/run/outcome-message.js";
import { lineage, type Run, stepOf } from "../../engine/run/run.js";
import { messagingAttributes, type Tracer } from "../../telemetry/tracing.js";
import type { ControlLog } from "../control/control-log.js";
import type { Definitions } from "../control/definitions.js";
import type { Feeders } from "./flow/feeders.js";
import type { RunHandler } from "./run-handler.js";
import type { RunStore } from "./run-store.js";

export interface DispatchHooks {
  /** Why a task that has failed before must not go out again yet. */
  holdRetry(run: Run, task: Task): Promise<DeferReason | undefined>;
  /** These two hear of each commit at least once, on one gateway. The first is for those that belong to no run. */
  onCommit(commit: Commit): unknown;
  onRunCommit(commit: Commit, run: Run, events: Recorded<RunEvent>[]): unknown;
}

/** Sends out the tasks and the outcome that a commit calls for. A repeat changes nothing. */
export class Dispatcher {
  hooks: DispatchHooks = { holdRetry: async () => undefined, onCommit() {}, onRunCommit() {} };

  constructor(
    private readonly events: EventLog,
    private readonly store: RunStore,
    private readonly definitions: Definitions,
    private readonly handler: RunHandler,
    private readonly control: ControlLog,
    private readonly feeders: Feeders,
    private readonly tracer: Tracer,
    private readonly gatewayId: string,
  ) {}

  /** Sends a run's queued tasks again, after their queue was lost. */
  async requeue(runId: string): Promise<void> {
    const { run } = await this.store.refresh(runId);
    if (!run) return;
    await this.handler.execute(runId, { type: "lose-queue", data: {} });
    const definition = await this.definitions.get(run.start.definition);
    await Promise.all(queuedTasksOf(run, definition).map((task) => this.sendTask(run, task)));
  }

  async dispatch(commit: Commit): Promise<void> {
    if (!isRunChain(commit.chain)) return void (await this.hooks.onCommit(commit));
    const { run } = await this.store.including(commit);
    if (!run) return;
    const definition = await this.definitions.get(run.start.definition);
    const events = runEventsOf(commit);
    await Promise.all([
      this.hooks.onRunCommit(commit, run, events),
      ...tasksOf(run, definition, events).map((task) => this.sendTask(run, task)),
      callsForOutcome(run, events) && this.sendOutcome(run, definition, commit.seq),
      // In case the gateway that recorded the retry died before it started the next run.
      events.some(({ type }) => type === "run.retried") && this.handler.successorOf(run),
    ]);
  }

  private async sendTask(run: Run, task: Task): Promise<void> {
    const { step, attempt, role } = task;
    const defer = async (reason: DeferReason): Promise<void> =>
      void (await this.handler.execute(run.id, { type: "defer", data: { step, attempt, reason } }));
    const held = stepOf(run, step).errors.length > 0 && (await this.hooks.holdRetry(run, task));
    if (held) return defer(held);
    // Without its input, no worker can start it before it has claimed it.
    if (callCapOf(this.control.team.manifest, role) !== undefined) task.input = undefined;
    const make = (traceparent?: string): string => {
      task.traceparent = traceparent;
      task.gateway = this.gatewayId;
      return fitting(task, () => ({ ...task, input: undefined }));
    };
    const isAwaited = lineage(run, stepOf(run, step)).some(({ origin }) => origin === "call");
    const lane = subjects.lane(role, run.start.client, isAwaited);
    const publish = (subject: string, id: string): Promise<Published> =>
      this.send(run, subject, id, make, subjects.task(role));
    if (!(await this.feeders.of(role).send(task, lane, publish))) await defer("queue_full");
  }

  /** Publishes inside the run's trace, if it has one. */
  private send(
    run: Run,
    subject: string,
    id: string,
    make: (traceparent?: string) => string,
    destination = subject,
  ): Promise<Published> {
    const bus = this.events.streams;
    const parent = run.request.traceparent;
    if (!parent) return bus.publish(subject, make(), { id });
    const attributes = { ...messagingAttributes("send", destination), "bureau.run.id": run.id };
    return this.tracer.within(
      { name: `send ${destination}`, kind: "PRODUCER", parent, attributes },
      ({ traceparent }) => bus.publish(subject, make(traceparent), { id }),
    );
  }

  private async sendOutcome(run: Run, definition: Manifest, seq: number): Promise<void> {
    const { control, handler } = this;
    const { client: name, role } = run.start;
    const viewer = { name, role: activeProfile(control.state, name)?.role ?? role };
    const message = outcomeMessage({ run, definition, team: control.team.manifest, viewer });
    if ("seq" in (await this.send(run, subjects.outcome(name), `${run.id}.${seq}`, () => message))) return;
    await handler.execute(run.id, { type: "defer-outcome", data: {} });
  }
}
