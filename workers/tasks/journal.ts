import { setImmediate } from "node:timers";
import { BureauError, codedError } from "../../contracts/errors/errors.js";
import type {
  AnswersReply,
  CallAnswer,
  CallReply,
  CallResult,
  ClaimReply,
  Task,
} from "../../contracts/runtime/work.js";
import { isWait } from "../../contracts/team/waits.js";
import { type Asking, isSetAside, type Question, signalOf, waitToReplace } from "./askings.js";
import type { Countdown } from "./countdown.js";
import type { Lease } from "./lease.js";
import type { Body, TaskClient } from "./task-client.js";
import { Watch, watched } from "./watched.js";

/** One delivery of a step's task. */
export interface Link {
  gateway: TaskClient;
  lease: Lease;
  countdown: Countdown;
  task: Task;
}

/**
 * Stands between a skill's code and the gateway. It gives the code its answers one at a time, in the order in which
 * they were recorded, so code that is run again from its start takes the same path, through races too.
 */
export class Journal {
  /** The time of the latest answer that the code was given. */
  now: number;
  /** Set while it is suspended, once its code has something to do after all. */
  hasWoken = false;
  private readonly asked = new Map<string, Asking>();
  /** Those that the code has not been given. */
  private readonly answers = new Map<string, CallAnswer>();
  private readonly occurrences = new Map<string, number>();
  /** The signals that the code or its calls have been given, each by its `order`. */
  private readonly signalsGiven = new Set<number>();
  /** The calls that the code has made, and those on the record that it has not. */
  private readonly made = new Set<string>();
  private readonly unmade = new Set<string>();
  /** How many of the step's answers have been read, and how many there are known to be. */
  private heard = 0;
  private total = 0;
  private given = 0;
  private mustRead: boolean;
  private hasRead = false;
  /** Requests whose replies bear on which answer comes next. */
  private readonly underWay = new Set<Promise<void>>();
  private isScheduled = false;
  private isListening = false;
  private mayAskToSuspend = true;
  private isOverdue = false;
  private hasWaited = false;
  private hasReturned = false;

  constructor(private link: Link) {
    this.now = link.task.startedAt;
    this.mustRead = link.task.calls !== undefined || link.lease.isRedelivered;
  }

  ask(name: string, question: Question): Promise<unknown> {
    const asking = { name, question } as Asking;
    if (this.hasWaited && question.op !== "label" && question.op !== "sleep") this.noteLeftWaits(question);
    asking.watch = new Watch(() => {
      if (asking.isReplaced && !this.hasReturned) this.asked.set(asking.ref, asking);
      this.schedule();
    });
    asking.promise = new Promise((resolve, reject) => Object.assign(asking, { resolve, reject }));
    this.enter(asking);
    return watched(asking.promise, asking.watch);
  }

  private enter(asking: Asking): void {
    const { name, question } = asking;
    asking.occurrence = this.occurrences.get(name) ?? 0;
    asking.ref = `${name}:${asking.occurrence}`;
    asking.state = this.unmade.delete(asking.ref) && isWait(question.op) ? "recorded" : "unsent";
    asking.after = this.given;
    this.occurrences.set(name, asking.occurrence + 1);
    this.hasWaited ||= isWait(question.op);
    this.made.add(asking.ref);
    this.asked.set(asking.ref, asking);
    this.schedule();
  }

  /** Goes on with the task that ends a suspension. */
  resume(link: Link): void {
    this.link = link;
    this.mustRead = this.mayAskToSuspend = true;
    this.hasWoken = this.isOverdue = this.isListening = false;
    for (const asking of this.asked.values())
      if (!isWait(asking.question.op) || asking.state === "sent") asking.state = "unsent";
    this.schedule();
  }

  /** Code may wait through callbacks, which shows only when its time is up. False if it has no such wait. */
  suspendsAtTimeOut(): boolean {
    this.isOverdue = [...this.asked.values()].some(
      ({ question, watch }) => isWait(question.op) && (watch.isBlocking || (watch.isChained && !watch.isLeft)),
    );
    this.schedule();
    return this.isOverdue;
  }

  /** For when the code has returned. What it only notified or labelled is recorded before its result. */
  async finish(): Promise<void> {
    const owed: Promise<unknown>[] = [];
    for (const { ref, question, promise } of this.asked.values()) {
      if (question.op === "label" || (question.op === "call" && !question.wait)) owed.push(promise);
      else this.asked.delete(ref);
    }
    this.hasReturned = true;
    this.schedule();
    await Promise.allSettled([...owed, ...this.underWay]);
  }

  private noteLeftWaits(question: Exclude<Question, { op: "label" }>): void {
    const left = this.leftWaits();
    if (left.length > 0) question.left = left;
    if (question.op !== "waitFor") return;
    const replaced = waitToReplace([...this.asked.values()], question.input, this.given);
    if (!replaced) return;
    question.replaces = replaced.ref;
    replaced.isReplaced = true;
    this.asked.delete(replaced.ref);
  }

  private leftWaits(): string[] {
    return [...this.asked.values()].filter(isSetAside).map(({ ref }) => ref);
  }

  private hasSignal(asking: Asking): boolean {
    const answer = asking.question.op === "waitFor" ? this.answers.get(asking.ref) : undefined;
    return answer?.result.success === true && answer.result.output !== null;
  }

  /** A wait that lost its race may have taken a signal that another, made before the race was over, is waiting for. */
  private offerLeftSignals(asked: Asking[]): void {
    for (const holder of asked) {
      if (!isSetAside(holder) || !this.hasSignal(holder)) continue;
      for (const asking of asked) {
        const { ref, question } = asking;
        if (question.op !== "waitFor" || signalOf(asking) !== signalOf(holder)) continue;
        if (isSetAside(asking) || this.answers.has(ref) || question.left?.includes(holder.ref)) continue;
        question.left = [...(question.left ?? []), holder.ref];
        asking.state = "unsent";
      }
    }
  }

  /** For a wait that is awaited again after it gave up its place, or its signal, to another. */
  private waitAnew(asking: Asking): void {
    this.asked.delete(asking.ref);
    this.answers.delete(asking.ref);
    Object.assign(asking.question, { left: [...this.leftWaits(), asking.ref], replaces: undefined });
    asking.isReplaced = false;
    this.mayAskToSuspend = true;
    this.enter(asking);
  }

  /** Each turn waits until the code has done all that it can with the last answer. */
  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      this.turn();
    });
  }

  private turn(): void {
    const { link } = this;
    for (const asking of [...this.asked.values()]) if (asking.isReplaced && !isSetAside(asking)) this.waitAnew(asking);
    const asked = [...this.asked.values()];
    if (link.lease.isSuspended) this.wakeIfAble(asked);
    else if (asked.length === 0 || this.underWay.size > 0) return;
    else if (this.mustRead || this.heard < this.total) this.first(() => this.read(link, false));
    else if (this.sendWaits(link, asked)) return;
    else if (this.mayOvertakeCall(asked)) this.sendCalls(link, asked);
    else if (this.giveNextAnswer(asked)) this.schedule();
    else this.sendOrWait(link, asked);
  }

  private hasUnrecorded(asked: Asking[]): boolean {
    return asked.some(({ ref, state }) => state !== "recorded" && !this.answers.has(ref));
  }

  private isUnsent({ ref, state }: Asking): boolean {
    return state === "unsent" && !this.answers.has(ref);
  }

  /**
   * Waits go first. One may find a signal that came before any other answer, and until the gateway knows of one, it
   * frees the slot by itself for a call that stands still.
   */
  private sendWaits(link: Link, asked: Asking[]): boolean {
    this.offerLeftSignals(asked);
    const waits = asked.filter((asking) => isWait(asking.question.op) && this.isUnsent(asking));
    for (const asking of waits) this.first(() => this.send(link, asking));
    return waits.length > 0;
  }

  /** A retry is told the failed run's answers only as it asks, so a call that it has yet to record may come first. */
  private mayOvertakeCall(asked: Asking[]): boolean {
    return this.nextAnswer(asked)?.isReused === true && this.hasUnrecorded(asked);
  }

  private sendCalls(link: Link, asked: Asking[]): void {
    for (const asking of asked) if (this.isUnsent(asking)) void link.countdown.pausedFor(() => this.send(link, asking));
  }

  private sendOrWait(link: Link, asked: Asking[]): void {
    this.sendCalls(link, asked);
    if (this.hasWaited && this.mayAskToSuspend && this.isIdle(asked)) this.first(() => this.suspend(link));
    else if (this.hasWaited && !this.isListening) void this.listen(link);
  }

  private first(request: () => Promise<void>): void {
    const done = this.link.countdown.pausedFor(request).finally(() => {
      this.underWay.delete(done);
      this.schedule();
    });
    this.underWay.add(done);
  }

  private isIdle(asked: Asking[]): boolean {
    const isBlocked = this.isOverdue || asked.some(({ ref, watch }) => watch.isBlocking && !this.answers.has(ref));
    return isBlocked && !this.hasUnrecorded(asked);
  }

  private nextAnswer(asked: Asking[]): CallAnswer | undefined {
    let next: CallAnswer | undefined;
    for (const asking of asked) {
      const answer = this.answers.get(asking.ref);
      if (answer && !isSetAside(asking) && (!next || answer.order < next.order)) next = answer;
    }
    return next;
  }

  private giveNextAnswer(asked: Asking[]): boolean {
    const answer = this.nextAnswer(asked);
    if (!answer) return false;
    const asking = this.asked.get(answer.ref) as Asking;
    if (this.hasSignal(asking)) {
      if (this.signalsGiven.has(answer.order)) {
        this.waitAnew(asking);
        return true;
      }
      this.signalsGiven.add(answer.order);
    }
    for (const order of answer.took ?? []) this.signalsGiven.add(order);
    this.now = Math.max(this.now, answer.at);
    this.given += 1;
    this.mayAskToSuspend = true;
    this.isOverdue = false;
    this.settle(answer.ref, answer.result);
    return true;
  }

  private settle(ref: string, result: CallResult): void {
    const asking = this.asked.get(ref);
    this.asked.delete(ref);
    this.answers.delete(ref);
    // In a race with a signal, anything that a sleep gave could be taken for the signal.
    if (result.success) asking?.resolve(asking.question.op === "sleep" ? undefined : result.output);
    else asking?.reject(BureauError.from(result.error));
  }

  /** A task that was only suspended throws nothing into its code, whose `catch` would take that for a failure. */
  private fail({ lease }: Link, asked: Iterable<Asking>, error: unknown): void {
    if (lease.isSuspended) return;
    for (const { ref, reject } of asked) if (this.asked.delete(ref)) reject(error);
    this.schedule();
  }

  private async request<Reply extends ClaimReply>({ gateway, lease }: Link, body: Body): Promise<Reply> {
    await lease.claim();
    const reply = await gateway.ask<Reply>(body, lease.signal);
    lease.obey({ instruction: reply.instruction });
    if (reply.instruction === "proceed") return reply;
    throw lease.signal.reason ?? codedError("TASK_ENDED", "The task is over.");
  }

  private async send(link: Link, asking: Asking): Promise<void> {
    const { ref, occurrence, question } = asking;
    const numbered = question.op === "label" ? question : { ...question, occurrence };
    const skipped = this.hasRead && question.op === "call" ? [...this.unmade] : undefined;
    asking.state = "sent";
    try {
      do {
        const {
          result,
          position,
          at = 0,
          order = 0,
          isReused,
          took,
          hasWaited = false,
        } = await this.request<CallReply>(link, { ...numbered, ref, skipped } as Body);
        if (link !== this.link) return;
        asking.state = "recorded";
        this.hasWaited ||= hasWaited;
        this.schedule();
        if (question.op === "label") return this.settle(ref, { success: true, output: undefined });
        if (!result) continue;
        if (position === undefined) return this.settle(ref, result);
        if (position === this.heard) this.heard += 1;
        this.total = Math.max(this.total, position + 1);
        if (this.asked.has(ref)) this.answers.set(ref, { ref, result, position, at, order, isReused, took });
        return;
      } while (!isWait(question.op) && this.asked.has(ref));
    } catch (error) {
      this.fail(link, [asking], error);
    }
  }

  private async read(link: Link, wait: boolean): Promise<void> {
    try {
      const reply = await this.request<AnswersReply>(link, { op: "answers", from: this.heard, wait });
      if (link !== this.link) return;
      for (const answer of reply.answers) if (answer.position >= this.heard) this.answers.set(answer.ref, answer);
      for (const ref of [...reply.answers.map((answer) => answer.ref), ...reply.open]) {
        const asking = this.asked.get(ref);
        if (asking && isWait(asking.question.op)) asking.state = "recorded";
        if (!this.made.has(ref)) this.unmade.add(ref);
      }
      this.heard = Math.max(this.heard, reply.next);
      this.total = Math.max(this.total, reply.total);
      this.hasRead = true;
      this.mustRead = false;
      this.mayAskToSuspend = true;
    } catch (error) {
      this.fail(link, this.asked.values(), error);
    }
  }

  private async listen(link: Link): Promise<void> {
    this.isListening = true;
    await this.read(link, true);
    if (link !== this.link) return;
    this.isListening = false;
    this.schedule();
  }

  private async suspend(link: Link): Promise<void> {
    this.mayAskToSuspend = false;
    await link.lease
      .suspending(() => this.request(link, { op: "suspend", heard: this.heard }))
      .catch((error: unknown) => this.fail(link, this.asked.values(), error));
  }

  /** The code may have had work of its own under way beside its wait. */
  private wakeIfAble(asked: Asking[]): void {
    if (this.hasWoken || !(this.hasReturned || this.hasUnrecorded(asked) || this.nextAnswer(asked))) return;
    this.hasWoken = true;
    this.link.gateway.ask({ op: "wake" }).catch(() => {});
  }
}
