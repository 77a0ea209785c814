import assert from "node:assert";
import type { Recorded } from "../../contracts/events/codec.js";
import type { EventOf, RunEvent, StepStart } from "../../contracts/events/run-events.js";
import type { StepStatus } from "../../contracts/runtime/views.js";
import { own } from "../../contracts/values/json.js";
import { isAwaited, isCall, isStanding, type Run, type Step, stepOf, stepsIn } from "./run.js";

const ENDED: ReadonlySet<StepStatus> = new Set(["succeeded", "failed", "skipped", "cancelled"]);

/** Every field is there from the start, so all steps share one shape, which V8 copies several times as fast. */
const NEW_STEP: Step = {
  id: "",
  name: "",
  kind: "skill",
  origin: "step",
  inputHash: "",
  status: "running",
  startedAt: 0,
  openChildren: 0,
  spent: 0,
  losses: 0,
  deferrals: 0,
  children: [],
  current: {},
  rejected: {},
  made: [],
  errors: [],
  parent: undefined,
  target: undefined,
  role: undefined,
  inputBytes: undefined,
  deadlineAt: undefined,
  unreleased: undefined,
  undoesItself: undefined,
  stopping: undefined,
  endedAt: undefined,
  tookEffectAt: undefined,
  answer: undefined,
  source: undefined,
  error: undefined,
  dispatch: undefined,
  rule: undefined,
  claim: undefined,
  unsettled: undefined,
  cleared: undefined,
  overruled: undefined,
  dueAt: undefined,
  deferredFor: undefined,
  hold: undefined,
  review: undefined,
  candidate: undefined,
  input: undefined,
};

const NOT_WAITING: Partial<Step> = { dueAt: undefined, hold: undefined, review: undefined, deferredFor: undefined };

/** A copy that events can be applied to without touching the original. */
export function fork(run: Run): Run {
  return { ...run, steps: new Map(run.steps), open: new Set(run.open), awaited: new Set(run.awaited) };
}

function begin(id: string, { data, payload }: EventOf<"run.started">, at: number): Run {
  return {
    id,
    n: 1,
    start: data,
    request: payload,
    startedAt: at,
    steps: new Map(),
    open: new Set(),
    awaited: new Set(),
    standing: 0,
    inputBytes: 0,
    deadline: { at: data.deadlineAt ?? at + data.allowanceMs, fixed: data.deadlineAt !== undefined },
    reviewers: [],
    submissionSeq: data.submissionSeq,
    outcome: { deferrals: 0 },
  };
}

function countStanding(run: Run, change: number, at: number): void {
  run.standing += change;
  const { at: deadlineAt, fixed, stoodAt } = run.deadline;
  if (fixed) return;
  if (run.standing > 0) run.deadline = { at: deadlineAt, fixed, stoodAt: stoodAt ?? at };
  else if (stoodAt !== undefined) run.deadline = { at: deadlineAt + at - stoodAt, fixed };
}

function renewDeadline(run: Run, at: number): void {
  run.deadline = { at: at + run.start.allowanceMs, fixed: false };
}

function patch(run: Run, id: string, change: Partial<Step>): void {
  run.steps.set(id, Object.assign({ ...stepOf(run, id) }, change));
}

/** Changes a step's status, and with it everything that is counted from statuses. */
function move(run: Run, id: string, status: StepStatus, at: number, change: Partial<Step> = {}): void {
  const before = stepOf(run, id);
  const after = Object.assign({ ...before }, NOT_WAITING, change);
  after.status = status;
  run.steps.set(id, after);
  countStanding(run, Number(isStanding(after)) - Number(isStanding(before)), at);
  if (!ENDED.has(status)) return;
  after.endedAt = at;
  run.open.delete(id);
  if (!isAwaited(before)) return;
  const parent = stepOf(run, before.parent);
  const lease = parent.status === "claimed" && parent.claim ? { dueAt: at + parent.claim.leaseMs } : {};
  patch(run, parent.id, { openChildren: parent.openChildren - 1, ...lease });
}

function add(run: Run, { step: id, ...start }: StepStart, input: unknown, at: number): void {
  run.steps.set(id, Object.assign({ ...NEW_STEP }, start, { id, input, startedAt: at }));
  run.open.add(id);
  run.inputBytes += start.inputBytes ?? 0;
  if (start.origin === "compensation" && (run.stop || run.end)) renewDeadline(run, at);
  if (start.parent === undefined) return;
  const parent = stepOf(run, start.parent);
  patch(run, parent.id, {
    children: [...parent.children, id],
    openChildren: parent.openChildren + Number(isAwaited(start)),
    current: start.origin === "step" || isCall(start) ? { ...parent.current, [start.name]: id } : parent.current,
    made: isCall(start) ? [...parent.made, start.name] : parent.made,
  });
}

function rejectDraft(run: Run, draftId: string, checkId: string, frozen: boolean): void {
  const draft = stepOf(run, draftId);
  const workflow = stepOf(run, draft.parent);
  const round = { draft: draftId, check: checkId, frozen };
  patch(run, workflow.id, {
    current: Object.fromEntries(Object.entries(workflow.current).filter(([, id]) => id !== draftId && id !== checkId)),
    rejected: { ...workflow.rejected, [draft.name]: [...(own(workflow.rejected, draft.name) ?? []), round] },
  });
}

type StepEvent = Extract<RunEvent, { data: { step: string } }>;

function applyToStep(run: Run, event: Exclude<StepEvent, { type: "step.started" | "step.skipped" }>, at: number): void {
  const step = stepOf(run, event.data.step);
  const become = (status: StepStatus, change?: Partial<Step>): void => move(run, step.id, status, at, change);
  const update = (change: Partial<Step>): void => patch(run, step.id, change);
  switch (event.type) {
    case "step.succeeded":
      become("succeeded", { answer: event.payload, source: event.data.source, tookEffectAt: run.n, unsettled: false });
      break;
    case "step.stopping":
      update({ stopping: event.payload, deadlineAt: undefined });
      break;
    case "step.failed":
      become("failed", { error: event.payload, dueAt: event.data.awaitUntil });
      if (event.data.awaitUntil !== undefined) run.awaited.add(step.id);
      break;
    case "step.cancelled":
      become("cancelled", { dueAt: event.data.awaitUntil });
      if (event.data.awaitUntil !== undefined) run.awaited.add(step.id);
      break;
    case "step.settledLate":
      update({ dueAt: undefined, unsettled: event.data.happened === null });
      if (event.data.happened) update({ answer: { output: null, ...event.payload }, tookEffectAt: run.n });
      run.awaited.delete(step.id);
      break;
    case "call.allowed": {
      const { attempt, skill, role, rule } = event.data;
      become("queued", { rule, dispatch: { attempt, skill, role, at, terms: event.payload } });
      break;
    }
    case "call.denied":
      update({ rule: event.data.rule });
      break;
    case "call.repeated":
      patch(run, step.parent ?? "", { made: [...stepOf(run, step.parent).made, step.name] });
      break;
    case "attempt.claimed": {
      const { nonce, taskSeq, delivery, leaseUntil, carrier } = event.data;
      const claim = {
        nonce,
        taskSeq,
        delivery,
        attempt: step.dispatch?.attempt ?? 0,
        leaseMs: leaseUntil - at,
        carrier,
      };
      become("claimed", { claim, dueAt: leaseUntil, unsettled: true, cleared: false, made: [] });
      break;
    }
    case "attempt.failed":
      become("backoff", {
        dueAt: event.data.retryAt,
        errors: [...step.errors, event.payload.error],
        // A doubtful answer still shows that the skill has acted.
        ...(event.payload.candidate && { candidate: event.payload.candidate, tookEffectAt: run.n }),
        spent: step.spent + 1,
        unsettled: step.unsettled && !event.data.deliberate,
      });
      break;
    case "attempt.renewed": {
      const dueAt = event.data.leaseUntil;
      update({ dueAt, claim: step.claim && { ...step.claim, leaseMs: dueAt - at, isOrphan: true } });
      break;
    }
    case "attempt.succeededLate":
      update({ overruled: step.overruled?.filter((nonce) => nonce !== event.data.nonce) });
      break;
    case "attempt.lost":
      become("backoff", { losses: step.losses + 1 });
      break;
    case "attempt.deferred":
      // A task that is handed back was never started.
      if (step.status === "claimed" && event.data.reason === "version_missing")
        update({ claim: undefined, unsettled: undefined });
      become("backoff", { dueAt: event.data.until, deferredFor: event.data.reason, deferrals: step.deferrals + 1 });
      break;
    case "attempt.held":
      become("held", { hold: { reason: event.data.reason, on: event.data.on } });
      break;
    case "attempt.released":
      become("released");
      break;
    case "review.requested":
      become("review", { review: { ...event.data, ...event.payload, n: run.n, requestedAt: at, escalated: false } });
      run.reviewers = [...new Set([...run.reviewers, ...(event.data.reviewers ?? ["*"])])];
      break;
    case "review.escalated":
      update({ review: step.review && { ...step.review, escalated: true } });
      break;
    case "review.resolved":
      if (step.review?.reason === "unknown_outcome" && step.claim)
        update({ overruled: [...(step.overruled ?? []), step.claim.nonce] });
      become("running", { spent: 0, losses: 0, cleared: step.review?.reason === "unknown_outcome" });
      break;
    case "draft.returned":
    case "draft.frozen":
      rejectDraft(run, step.id, event.data.check, event.type === "draft.frozen");
      break;
    case "draft.accepted":
      update({ unreleased: false });
      patch(run, event.data.check, { unreleased: false });
      break;
    case "answer.cached":
      break;
    default:
      assert.fail(`unknown event ${(event satisfies never as RunEvent).type}`);
  }
}

/** Applies an event in place. Use it on a run that nothing else holds: a new one, or a fork. */
export function apply(id: string, run: Run | undefined, event: RunEvent, at: number): Run {
  if (event.type === "run.started") return begin(id, event, at);
  if (!run) assert.fail(`run ${id} begins with ${event.type}`);
  run.n += 1;
  switch (event.type) {
    case "run.stopping":
      run.stop = { as: event.data.as, error: event.payload };
      if (stepsIn(run, run.open).some(({ origin }) => origin === "compensation")) {
        renewDeadline(run, at);
        countStanding(run, 0, at);
      }
      break;
    case "run.succeeded":
    case "run.failed":
    case "run.cancelled":
      run.end = { status: run.stop?.as ?? "succeeded", at, n: run.n };
      break;
    case "run.retried":
      run.retriedAs = event.data.retry;
      run.retriedBy = event.data.by;
      break;
    case "run.restored":
      run.restored = event.data;
      // The time that the system was gone does not count against the default deadline.
      if (!run.deadline.fixed) {
        run.deadline = { at: at + run.start.allowanceMs, fixed: false, stoodAt: run.standing > 0 ? at : undefined };
      }
      break;
    case "run.rated":
      break;
    case "outcome.requested":
      run.submissionSeq = event.data.submissionSeq;
      break;
    case "outcome.deferred":
      run.outcome = { deferrals: run.outcome.deferrals + 1, dueAt: event.data.until };
      break;
    case "outcome.resent":
      run.outcome = { deferrals: run.outcome.deferrals };
      break;
    case "step.started":
      add(run, event.data, "input" in event.payload ? event.payload.input : run.request.input, at);
      break;
    case "step.skipped":
      add(run, { ...event.data, kind: "skill", origin: "step", inputHash: "" }, null, at);
      move(run, event.data.step, "skipped", at);
      break;
    default:
      applyToStep(run, event, at);
  }
  return run;
}

/** A run's state is a fold of its events, and nothing else. */
export function evolve(id: string, run: Run | undefined, events: Iterable<Recorded<RunEvent>>): Run | undefined {
  let next = run && fork(run);
  for (const event of events) next = apply(id, next, event, event.at);
  return next;
}
