import assert from "node:assert";
import { isBureauError } from "../../contracts/errors/errors.js";
import { runEventsOf } from "../../contracts/events/codec.js";
import type { Command } from "../../contracts/events/commands.js";
import type { Claim, RunEvent } from "../../contracts/events/run-events.js";
import type { Outcome } from "../../contracts/runtime/views.js";
import type { CallReply, ResultReply, Task, WorkResult } from "../../contracts/runtime/work.js";
import { canonical } from "../../contracts/values/canonical.js";
import { decide } from "../../engine/decide/decide.js";
import { screen } from "../../engine/decide/screen.js";
import { callsForOutcome, tasksOf } from "../../engine/run/effects.js";
import type { Run, Step } from "../../engine/run/run.js";
import { Case, Office, OUTAGE, skill, teamOf } from "./harness.js";

const item = { item: "${item}" };

export const simulatedTeam = await teamOf({
  skills: [
    skill("read", { fallback: "spare" }),
    skill("spare"),
    skill("agent"),
    skill("save", { effect: "idempotent" }),
    ...["pay", "refund", "send"].map((name) => skill(name, { effect: "once" })),
  ],
  roles: {
    clerk: { serves: ["read", "spare", "save", "pay", "refund", "send"], onFailure: { retries: 1 } },
    agent: { serves: ["agent"], calls: ["send", "read"] },
  },
  workflows: {
    purchase: {
      steps: {
        pay: { skill: "pay", forEach: "[1, 2]", input: item, compensate: { skill: "refund", input: item } },
        gate: { review: { expiresAfter: "10m" } },
        save: { skill: "save", needs: ["pay", "gate"], deadline: "5m" },
      },
    },
    letter: {
      steps: {
        draft: { skill: "read" },
        check: { skill: "read", checks: { draft: "draft", revisions: 1, restoreKey: "any" } },
        send: { skill: "send", needs: ["draft"], minConfidence: 0.5 },
      },
    },
    errand: { steps: { agent: { skill: "agent" }, order: { workflow: "purchase" } } },
  },
});

type Request = (run: Run) => Command;
type Reply = (CallReply & ResultReply) | undefined;
type Script<End = Reply> = Generator<Request | undefined, End, Reply>;

interface Queued {
  task: Task;
  seq: number;
  deliveries: number;
}

interface Worker {
  queued: Queued;
  /** That of the queue message, and then each that is handed over. */
  task: Task;
  script?: Script<"ack" | "leave">;
  /** It is sent again and again, until an answer gets back. */
  asking?: Request;
}

interface Message {
  runId: string;
  request: Request;
  from?: Worker;
}

/**
 * The real engine in a made-up world: a broker that repeats itself, a network that loses, copies and reorders,
 * workers that die at any point, and gateways that die between any two effects. `choices` decides everything.
 * When they run out the faults stop, and whatever is left is given the time to finish.
 */
export class Simulation {
  readonly office = new Office(simulatedTeam);
  /** What `once` skills really did, which the engine never sees: "+" for an effect, "-" for its undoing. */
  readonly ledger = new Map<string, string>();
  readonly outcomes: Outcome[] = [];
  private readonly queue = new Set<Queued>();
  private readonly workers = new Set<Worker>();
  private readonly network: Message[] = [];
  private readonly outbox: Array<{ runId: string; events: RunEvent[]; effects?: Array<() => void> }> = [];
  private readonly dispatched = new Map<string, number>();
  private chosen = 0;
  private published = 0;

  constructor(private readonly choices: number[]) {}

  get cases() {
    return [...this.office.runs.keys()].map((id) => new Case(this.office, id));
  }

  play(workflows: string[]) {
    for (const [at, name] of workflows.entries()) this.office.submit(name, {}, { key: `key${at}`, submissionSeq: 1 });
    const moves = [
      ...Array(8).fill(() => this.carry()),
      ...Array(6).fill(() => this.work(this.pick(this.workers))),
      ...Array(4).fill(() => this.dispatch()),
      ...Array(3).fill(() => this.deliver(this.pick(this.idleTasks()))),
      () => this.review(),
      () => this.office.advance(this.pick([100, 100, 2000, 2000, 4000, 25_000]) ?? 0),
      () => this.disturb(),
    ];
    while (this.isStormy) this.pick(moves)();
    this.settle();
  }

  private get isStormy() {
    return this.chosen < this.choices.length;
  }

  /** Once the storm is over, always the first. */
  private pick<T>(options: Iterable<T>): T | undefined {
    const list = [...options];
    return list[(this.choices[this.chosen++] ?? 0) % list.length];
  }

  private oneIn(n: number) {
    return (this.choices[this.chosen++] ?? 0) % n === n - 1;
  }

  private settle() {
    const { office } = this;
    office.paused.clear();
    office.openBreakers.clear();
    office.tick();
    const recorded = () => this.cases.reduce((sum, { state }) => sum + state.n, 0);
    for (let round = 0, quiet = 0; round < 2000; round++) {
      const before = recorded();
      while (this.dispatch());
      for (const queued of this.idleTasks()) this.deliver(queued);
      for (const worker of this.workers) this.work(worker);
      this.review();
      while (this.carry());
      // Longer than any worker's script, so that only waiting is left.
      quiet = recorded() === before ? quiet + 1 : 0;
      if (quiet < 10) continue;
      assert.deepEqual(
        this.cases.flatMap((run) => run.queued),
        [],
        "a step waits for a task that is in no queue",
      );
      if (office.nextWake() === Infinity) return;
      office.advance(office.nextWake() - office.now);
      quiet = 0;
    }
    const endings = this.cases.map((run) =>
      run
        .events()
        .slice(-8)
        .map(({ type, data }) => `${type} ${JSON.stringify(data)}`)
        .join("\n"),
    );
    assert.fail(`The runs never come to rest:\n${endings.join("\n\n")}`);
  }

  private disturb() {
    const { office } = this;
    const run = this.pick(this.cases) as Case;
    const toggle = (set: Set<string>, name: string) => {
      if (!set.delete(name) && this.oneIn(2)) set.add(name);
      office.tick();
    };
    this.pick([
      () => this.deliver(this.pick(this.queue)),
      () => this.workers.delete(this.pick(this.workers) as Worker),
      () => this.crashGateway(),
      () => toggle(office.paused, "clerk"),
      () => toggle(office.openBreakers, this.pick(["read@1.0.0", "save@1.0.0"]) ?? ""),
      () =>
        this.oneIn(2) &&
        this.network.push({ runId: run.id, request: () => ({ type: "cancel", data: { by: "admin" } }) }),
      () => this.oneIn(4) && office.advance(3_600_000),
      () => office.tick(),
      ...Array(2).fill(() =>
        this.network.push({ runId: run.id, request: () => ({ type: "retry", data: { by: "admin" } }) }),
      ),
    ])?.();
  }

  /** Its memory goes. The next one folds the log, and meets each decision that was not acked from its start. */
  private crashGateway() {
    for (const entry of this.outbox) entry.effects = undefined;
    for (const [id, live] of this.office.runs) {
      const replayed = this.office.replayed(id) as Run;
      assert.equal(snapshot(replayed), snapshot(live), "replay differs from the live state");
      this.office.runs.set(id, replayed);
    }
  }

  private refusable<T>(act: () => T) {
    try {
      return act();
    } catch (error) {
      if (!isBureauError(error) || error.code === "EVENT_MALFORMED") throw error;
      return undefined;
    }
  }

  /** Takes one message to a gateway. */
  private carry() {
    const message = this.pick(this.network);
    if (!message) return false;
    const { runId, request, from } = message;
    const run = this.office.runs.get(runId) as Run;
    if (!this.oneIn(6)) this.network.splice(this.network.indexOf(message), 1);
    if (this.oneIn(15)) {
      // The gateway decides, and dies or loses the race before its append.
      const before = snapshot(run);
      this.refusable(() => decide(runId, run, request(run), this.office.factsFor(run)));
      assert.equal(snapshot(run), before, "deciding changed the run that it was given");
      return true;
    }
    const decided = this.refusable(() => this.office.execute(runId, request(run)));
    const isReplyLost = this.oneIn(10);
    const next = decided?.handedOver ? new Case(this.office, runId).task(decided.handedOver) : undefined;
    if (from?.asking === request && !isReplyLost && this.workers.has(from))
      this.resume(from, decided?.reply && { ...decided.reply, next });
    return true;
  }

  /** Carries out one effect of one decision, in any order of decisions. */
  private dispatch() {
    for (const [runId, chain] of this.office.chains) {
      for (const decision of chain.slice(this.dispatched.get(runId) ?? 0))
        this.outbox.push({ runId, events: runEventsOf({ events: decision }) });
      this.dispatched.set(runId, chain.length);
    }
    const entry = this.pick(this.outbox);
    if (!entry) return false;
    entry.effects ??= this.effectsOf(new Case(this.office, entry.runId), entry.events);
    const effect = entry.effects.shift();
    if (effect) effect();
    else this.outbox.splice(this.outbox.indexOf(entry), 1);
    if (this.oneIn(12)) entry.effects = undefined;
    return true;
  }

  private effectsOf(run: Case, events: RunEvent[]) {
    const effects = tasksOf(run.state, run.definition, events).map((task) => () => {
      const { runId, step, attempt } = task;
      if (this.oneIn(12)) this.office.execute(runId, { type: "defer", data: { step, attempt, reason: "queue_full" } });
      else this.queue.add({ task, seq: ++this.published, deliveries: 0 });
    });
    if (events.some(({ type }) => type === "run.retried")) effects.push(() => void run.successor());
    if (!callsForOutcome(run.state, events)) return effects;
    const outcome = run.view();
    const send = () =>
      void (this.oneIn(6)
        ? this.office.execute(run.id, { type: "defer-outcome", data: {} })
        : this.outcomes.push(outcome));
    return [...effects, send];
  }

  private idleTasks() {
    return [...this.queue].filter((queued) => ![...this.workers].some((worker) => worker.queued === queued));
  }

  private deliver(queued: Queued | undefined) {
    if (!queued) return;
    const worker: Worker = { queued, task: queued.task };
    worker.script = this.scriptOf(worker, ++queued.deliveries);
    this.workers.add(worker);
  }

  private work(worker: Worker | undefined) {
    if (!worker) return;
    if (!worker.asking) this.resume(worker, undefined);
    if (worker.asking) this.network.push({ runId: worker.queued.task.runId, request: worker.asking, from: worker });
  }

  private resume(worker: Worker, reply: Reply) {
    const next = (worker.script as Script<"ack" | "leave">).next(reply);
    worker.asking = next.done ? undefined : next.value;
    if (next.done) this.workers.delete(worker);
    if (next.value === "ack" && !this.oneIn(8)) this.ack(worker.queued);
  }

  private ack(queued: Queued) {
    const { steps } = this.office.runs.get(queued.task.runId) as Run;
    const riders = [...steps.values()].filter(
      ({ status, claim, losses }) => status === "claimed" && claim?.carrier && claim.taskSeq === queued.seq && !losses,
    );
    assert.deepEqual(riders, [], "a message is acked while a task rides on it");
    this.queue.delete(queued);
  }

  /** The worker's side of the protocol. It may die at any `yield`. */
  private *scriptOf(worker: Worker, delivery: number): Script<"ack" | "leave"> {
    const held = { nonce: this.office.unique(), taskSeq: worker.queued.seq, delivery };
    let reply = yield* this.attempt(worker.task, held, false);
    while (reply?.next) {
      worker.task = reply.next;
      reply = yield* this.attempt(worker.task, held, true);
    }
    return reply?.instruction === "superseded" ? "leave" : "ack";
  }

  private *attempt(task: Task, { nonce, ...message }: Claim, isHandedOver: boolean): Script {
    const holder = { step: task.step, attempt: task.attempt, nonce };
    const report = (result: WorkResult, next?: typeof message) => (run: Run) =>
      screen(run, { ...holder, next }, result, this.office.factsFor(run));
    // It lacks the skill's code.
    if (this.oneIn(12)) return yield () => ({ type: "defer", data: { ...holder, reason: "version_missing" } });
    const next = this.oneIn(4) ? undefined : message;
    const isAgent = task.skill.startsWith("agent@");
    const mustClaim = !isHandedOver && (task.effect !== "none" || message.delivery > 1 || isAgent);
    if (mustClaim || this.oneIn(2)) {
      const checkOnly = !mustClaim && this.oneIn(2);
      const reply = yield () => ({ type: "claim", data: { ...holder, ...message, checkOnly } });
      if (reply?.instruction !== "proceed") return reply;
    }
    for (const target of isAgent ? ["read", "send"] : []) {
      // Like a model, it does not always ask for the same thing twice.
      const payload = { input: { wording: this.oneIn(2) } };
      const data = { ...holder, target, occurrence: 0, wait: !this.oneIn(4) };
      for (let reply: Reply; !reply?.result; ) {
        reply = yield () => ({ type: "call", data, payload });
        if (reply?.instruction !== "proceed") return reply;
      }
    }
    yield;
    if (this.oneIn(6)) {
      const error = { ...OUTAGE, retryable: this.oneIn(2) };
      return yield report({ success: false, error, deliberate: true }, next);
    }
    // It times out, and the skill ignores its signal.
    const isLate = this.oneIn(6);
    if (isLate) yield report({ success: false, error: OUTAGE, deliberate: false });
    if (task.effect === "once") this.act(task);
    yield;
    const confidence = { value: this.oneIn(4) ? 0.1 : 1 };
    const output = { valid: !this.oneIn(2), errors: [] };
    return yield report({ success: true, output, confidence }, isLate ? undefined : next);
  }

  /** One line of the ledger for each thing that the client asked for, however many runs and attempts it took. */
  lineOf(run: Run, step: string) {
    return `${run.request.key} ${step.replace(/!undo$/, "").replace(/>send:.*/, ">send")}`;
  }

  private act({ runId, step, skill: id }: Task) {
    const line = this.lineOf(this.office.runs.get(runId) as Run, step);
    this.ledger.set(line, (this.ledger.get(line) ?? "") + (id.startsWith("refund@") ? "-" : "+"));
  }

  /** A reviewer who tells the truth about the ledger, and waits while a worker may yet act. */
  private review() {
    const open = this.cases.flatMap((run) =>
      [...run.state.steps.values()].flatMap((step) => (step.review ? { run, step } : [])),
    );
    const { run, step } = this.pick(open) ?? {};
    if (!run || !step?.review) return;
    const action = this.verdictOn(run.state, step);
    const data = action && { review: step.review.n, action, by: "reviewer" };
    if (data) this.network.push({ runId: run.id, request: () => ({ type: "review", data, payload: {} }) });
  }

  private verdictOn(run: Run, { id, review }: Step) {
    if (review?.reason === "diverged") return "reject";
    if (review?.reason === "failed") return this.pick(["retry", "reject"] as const);
    if (review?.reason !== "unknown_outcome") return this.pick(["approve", "approve", "reject"] as const);
    const line = this.lineOf(run, id);
    const mayYetAct = [...this.workers].some(
      ({ task }) => this.lineOf(this.office.runs.get(task.runId) as Run, task.step) === line,
    );
    if (mayYetAct) return undefined;
    const hasHappened = this.ledger.get(line)?.endsWith(id.endsWith("!undo") ? "-" : "+");
    return hasHappened ? "approve" : this.pick(["retry", "reject"] as const);
  }
}

export function snapshot(run: Run | undefined) {
  return canonical({
    ...run,
    steps: [...(run?.steps ?? [])],
    open: [...(run?.open ?? [])],
    awaited: [...(run?.awaited ?? [])],
  });
}
