import type { Delivery } from "../../bus/queues/puller.js";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import type { ClaimReply, Instruction, Progress } from "../../contracts/runtime/work.js";
import type { Effect } from "../../contracts/skills/contract.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import { type TaskClient, untilAnswered } from "./task-client.js";

const HEARTBEAT_MS = 1000;
const PROGRESS_MS = 100;
const WATCH_MS = 100;
const GRANTED = Promise.resolve<ClaimReply>({ instruction: "proceed" });

/** The broker's side of a lease. */
export interface BrokerLease {
  /** After this much silence, the broker gives the task to another worker. */
  ackWaitMs: number;
  /** Resolves when the broker has started that wait again. */
  renew(delivery: Delivery): Promise<unknown>;
}

interface LeaseTerms {
  effect: Effect;
  /** Without it, the lease never lapses. */
  broker?: BrokerLease;
  /** For a task that was handed over: when the request left whose reply brought it. */
  grantedAt?: number;
  /** The lease under which the same code was suspended, whose signal it may still hold. */
  follows?: Lease;
  onStop(): void;
}

function lapse(): BureauError {
  return codedError("LEASE_LAPSED", "its worker was cut off, and stopped the task");
}

/** A worker's hold on a task: its claim, its heartbeats, the gateway's word to stop, and the silence that ends it. */
export class Lease {
  /** The gateway's last word. */
  instruction: Instruction = "proceed";
  /** It ended because its code asked to wait. */
  isSuspended = false;
  private isSuspending = false;
  private readonly aborter: AbortController;
  private claimed: Promise<ClaimReply> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private watcher: NodeJS.Timeout | undefined;
  private progress: Progress | undefined;
  private isBeating = false;
  private isOver = false;
  /** When the last request left that a gateway or the broker has answered. */
  private confirmedAt: number;
  private askedBrokerAt = 0;
  private isForfeit = false;

  constructor(
    private readonly gateway: TaskClient,
    private readonly delivery: Delivery,
    private readonly terms: LeaseTerms,
  ) {
    this.aborter = terms.follows?.aborter ?? new AbortController();
    this.confirmedAt = terms.grantedAt ?? steadyNow();
    if (terms.grantedAt !== undefined && !this.isSilent) this.claimed = GRANTED;
  }

  /** A process that was frozen may run the skill before any timer of ours, so whoever asks has the clock read. */
  get signal(): AbortSignal {
    if (this.terms.effect === "once" && this.isSilent) this.aborter.abort(lapse());
    return this.aborter.signal;
  }

  /** Whether another worker may have been given this task. */
  get hasLapsed(): boolean {
    return this.isForfeit || this.isSilent;
  }

  /** Whether another worker may have made calls since the task was written. */
  get isRedelivered(): boolean {
    return this.delivery.count > 1;
  }

  /** The first claim, which later callers share. */
  claim(withInput = false): Promise<ClaimReply> {
    this.claimed ??= this.claimAfresh(withInput);
    return this.claimed;
  }

  /** Asks whether a `none` task is still wanted and allowed, and leaves its claim to the first heartbeat or call. */
  check(withInput: boolean): Promise<ClaimReply> {
    return untilAnswered(() => this.ask({ withInput, checkOnly: true }));
  }

  /** From when the skill starts. */
  keep(): void {
    this.keepAlive();
    const { effect, broker } = this.terms;
    if (broker && effect !== "none") this.watcher = setInterval(() => this.watch(broker), WATCH_MS);
  }

  /** Only the latest report is sent, with the next heartbeat, which it brings forward. */
  report(progress: Progress): void {
    if (!this.progress && !this.isBeating) this.keepAlive(PROGRESS_MS);
    this.progress = progress;
  }

  obey({ instruction, lapsed }: ClaimReply): void {
    if (instruction === "proceed" || this.isOver) return;
    this.instruction = instruction;
    this.isForfeit = this.isSilent || lapsed === true;
    this.end();
    this.isSuspended = this.isSuspending && instruction === "drop";
    if (!this.isSuspended) this.aborter.abort(codedError("ABORTED", "The run no longer wants this task."));
    this.terms.onStop();
  }

  /** The word that it is granted may come with the reply to any other request. */
  async suspending(request: () => Promise<unknown>): Promise<void> {
    this.isSuspending = true;
    await request().finally(() => {
      this.isSuspending = false;
    });
  }

  /** Gives the task up while its skill may still be running. */
  forfeit(reason: BureauError): void {
    this.isForfeit = true;
    this.end();
    this.aborter.abort(reason);
  }

  end(): void {
    this.isOver = true;
    clearTimeout(this.timer);
    clearInterval(this.watcher);
  }

  private get isSilent(): boolean {
    const { effect, broker } = this.terms;
    return !this.isOver && effect !== "none" && steadyNow() - this.confirmedAt > (broker?.ackWaitMs ?? Infinity);
  }

  private keepAlive(afterMs = HEARTBEAT_MS): void {
    clearTimeout(this.timer);
    if (!this.isOver) this.timer = setTimeout(() => void this.beat(), afterMs);
  }

  private async ask(more: { withInput?: boolean; checkOnly?: boolean; progress?: Progress }): Promise<ClaimReply> {
    const sentAt = steadyNow();
    const { seq: taskSeq, count: delivery } = this.delivery;
    const reply = await this.gateway.askOnce<ClaimReply>({ op: "claim", taskSeq, delivery, ...more });
    if (reply.instruction === "proceed") this.confirmedAt = Math.max(this.confirmedAt, sentAt);
    this.obey(reply);
    return reply;
  }

  /** An answer that was long on its way says nothing of the present. */
  private async claimAfresh(withInput: boolean): Promise<ClaimReply> {
    const reply = await untilAnswered(() => this.ask({ withInput }));
    return this.isSilent ? this.claimAfresh(withInput) : reply;
  }

  /** With no gateway to ask, the work goes on for as long as the broker keeps the task for this worker. */
  private watch({ ackWaitMs, renew }: BrokerLease): void {
    const now = steadyNow();
    // Once the wait has passed, the broker may be keeping the task for another.
    if (this.signal.aborted || this.isSilent) return;
    if (now - Math.max(this.confirmedAt, this.askedBrokerAt) < ackWaitMs / 4) return;
    this.askedBrokerAt = now;
    renew(this.delivery).then(
      () => {
        if (!this.isSilent) this.confirmedAt = Math.max(this.confirmedAt, now);
      },
      () => {},
    );
  }

  private async beat(): Promise<void> {
    const { progress } = this;
    this.progress = undefined;
    this.isBeating = true;
    const isAnswered = await this.ask({ progress }).then(Boolean, () => false);
    this.isBeating = false;
    // A repeat does an `idempotent` skill no harm, so it is stopped only once asking has failed, and left to another.
    if (!isAnswered && this.isSilent && this.terms.effect === "idempotent") this.obey({ instruction: "superseded" });
    this.keepAlive(this.progress ? PROGRESS_MS : HEARTBEAT_MS);
  }
}
