import type { Failure } from "../errors/errors.js";
import type { ReviewDecision } from "../runtime/submission.js";
import type { ReviewView, StepView } from "../runtime/views.js";
import type { ClientProfile } from "../team/role.js";
import type { RoleLimits, Scope } from "../team/skill.js";
import type { Confidence } from "../values/primitives.js";

/** `data` stays in a redacted export. Whatever may be private goes in `payload`. */
export type Message<Type extends string, Data, Payload = undefined> = {
  type: Type;
  data: Data;
} & (Payload extends undefined ? { payload?: undefined } : { payload: Payload });

export type StepKind = StepView["kind"];

/** How a step came to be: as the run itself, from a workflow, from a fan-out, from a skill, or to undo another. */
export type StepOrigin = "root" | "step" | "item" | "call" | "notify" | "compensation";

export type AnswerSource = "worker" | "steps" | "cache" | "reused" | "restored" | "person";
export type HoldReason = "paused" | "breaker";
export type DeferReason = "queue_full" | "version_missing" | "patrol";
export type ReviewReason = ReviewView["reason"];
export type ReviewAction = ReviewDecision["action"];

/** A step's answer, already stripped to its chain's scope. */
export interface Answer {
  output: unknown;
  withheld?: string[];
  confidence?: Confidence;
  chunksRead?: string[];
}

/** What a linked run knows of one step of the run that it retries. */
export interface InheritedStep {
  parent: string | undefined;
  target: string | undefined;
  inputHash: string;
  /** The run that the step's idempotency key comes from. */
  keyRun: string;
  state: "succeeded" | "unknown" | "unfinished";
  answer?: Answer;
  /** For a skill: who served it, and the scope that its answer was made in. */
  role?: string;
  scope?: Scope;
}

export interface RunRequest {
  key: string;
  input: unknown;
  labels: Record<string, string>;
  /** The client's attributes when it submitted, for expressions. Policies read the current ones. */
  attributes: Record<string, unknown>;
  onBehalfOf?: string;
  address?: string;
  /** The trace that the run's work belongs to. */
  traceparent?: string;
  /** Salts the run's hashes and task tokens. */
  seed: string;
  inherited?: Record<string, InheritedStep>;
  /** Inherited answers meet the whole interceptor. Without it, as in the records of 0.1.0, only their grants. */
  checksReuse?: boolean;
  /** Everyone who asked for this work, none of whom may approve it. */
  requesters?: string[];
}

export interface StepStart {
  step: string;
  parent?: string;
  /** Its name in the workflow, its position in a fan-out, or the name that was called. */
  name: string;
  kind: StepKind;
  origin: StepOrigin;
  /** A skill as "name@version", or a workflow's name. */
  target?: string;
  role?: string;
  inputHash: string;
  inputBytes?: number;
  deadlineAt?: number;
  /** A draft or its check, which only reviewers and auditors see until the draft is accepted. */
  unreleased?: boolean;
  /** A workflow that a skill called. If it does not finish, its steps are undone though the run goes on. */
  undoesItself?: boolean;
}

export interface CallRecord {
  step: string;
  /** The client's role first, the serving role last. */
  chain: string[];
  skill: string;
  inputHash: string;
  rule: string;
  /** The hash of the manifest in force. */
  policy: string;
}

/** What an allowed call runs under. */
export interface CallTerms {
  scope: Scope;
  limits: RoleLimits;
  client: ClientProfile;
  cacheKey?: string;
  /** Only on a gateway whose time is fixed. */
  today?: string;
}

export interface ReviewRequest {
  step: string;
  reason: ReviewReason;
  reviewers?: string[];
  escalateAt: number;
  expiresAt?: number;
}

/** The broker's delivery that a worker holds. */
export interface Claim {
  nonce: string;
  taskSeq: number;
  delivery: number;
}

type OfStep<Data = unknown> = { step: string } & Data;

/** Why a run may have done more than its events say. */
export interface Doubt {
  by: string;
  cause?: "restore" | "lost_tail";
  /** By the broker's clock. Whatever was accepted up to then is in doubt. */
  until?: number;
}

/** The log is known to lack its end: it was restored from a backup, or the broker lost what it had acknowledged. */
export interface Recovery extends Required<Doubt> {
  /** Runs that a gateway had seen, and of which nothing is left. */
  vanished: string[];
}

export type RunEvent =
  | Message<
      "run.started",
      {
        workflow: string;
        client: string;
        role: string;
        definition: string;
        bodyHash: string;
        /** The team's default time for a run, and for each compensation. */
        allowanceMs: number;
        /** The workflow's own deadline, which never stands still. */
        deadlineAt?: number;
        /** Present when outcomes go out over NATS. */
        submissionSeq?: number;
        retryOf?: string;
      },
      RunRequest
    >
  | Message<"run.stopping", { as: "failed" | "cancelled"; code: string; by?: string }, Failure>
  | Message<"run.succeeded" | "run.failed" | "run.cancelled", { code?: string; inDoubt?: string[] }>
  | Message<"run.restored", Doubt>
  | Message<"run.retried", { by: string; retry: string }>
  | Message<"run.rated", { by: string; rating?: number }, { relevant?: Record<string, boolean>; comment?: string }>
  | Message<"outcome.requested", { submissionSeq: number }>
  | Message<"outcome.deferred", { until: number }>
  | Message<"outcome.resent", object>
  | Message<"step.started", StepStart, { input?: unknown }>
  | Message<"step.skipped", OfStep<{ parent: string; name: string }>>
  | Message<"step.succeeded", OfStep<{ source: AnswerSource; skill?: string }>, Answer>
  | Message<"step.stopping", OfStep<{ code: string }>, Failure>
  | Message<"step.failed", OfStep<{ code: string; awaitUntil?: number }>, Failure>
  | Message<"step.cancelled", OfStep<{ awaitUntil?: number }>>
  | Message<"step.settledLate", OfStep<{ happened: boolean | null }>, Partial<Answer>>
  | Message<"call.allowed", CallRecord & { role: string; attempt: number }, CallTerms>
  | Message<"call.denied", CallRecord, Failure>
  | Message<"call.repeated", OfStep>
  | Message<"attempt.claimed", OfStep<Claim & { leaseUntil: number }>>
  | Message<
      "attempt.failed",
      OfStep<{ skill: string; code: string; deliberate: boolean; tripsBreaker: boolean; retryAt?: number }>,
      { error: Failure; candidate?: Answer }
    >
  | Message<"attempt.renewed", OfStep<{ leaseUntil: number }>>
  | Message<"attempt.lost", OfStep>
  | Message<"attempt.succeededLate", OfStep<{ attempt: number; nonce: string }>, Answer>
  | Message<"attempt.deferred", OfStep<{ reason: DeferReason; until: number }>>
  | Message<"attempt.held", OfStep<{ reason: HoldReason; on: string }>>
  | Message<"attempt.released", OfStep>
  | Message<"answer.cached", OfStep<{ expiresAt: number }>, { key: string }>
  | Message<"review.requested", ReviewRequest, { message: string }>
  | Message<"review.escalated", OfStep<{ review: number }>>
  | Message<
      "review.resolved",
      OfStep<{ action: ReviewAction | "expire"; by: string }>,
      { comment?: string; onBehalfOf?: string }
    >
  | Message<"draft.returned" | "draft.frozen", OfStep<{ check: string }>>
  | Message<"draft.accepted", OfStep<{ check: string }>, { restoreKey?: string }>;

export type EventOf<Type extends RunEvent["type"]> = RunEvent & { type: Type };

export interface ClientCredentials {
  tokenHash: string;
  natsKey: string;
  /** What subjects call this key. A first key goes by the client's own name. */
  natsName?: string;
}

type ByWhom<Data> = { by: string } & Data;

export type ControlEvent =
  | Message<"team.deployed", ByWhom<{ hash: string }>>
  | Message<
      "client.added" | "client.changed",
      ByWhom<{ name: string; declared: boolean } & ClientCredentials>,
      ClientProfile
    >
  | Message<"client.rotated", ByWhom<{ name: string } & ClientCredentials>>
  | Message<"client.revoked", ByWhom<{ name: string; withdrawn?: boolean }>>
  | Message<"log.recovered", Recovery>
  | Message<"role.paused", ByWhom<{ role: string }>, { reason?: string }>
  | Message<"role.resumed", ByWhom<{ role: string }>>
  | Message<"breaker.reset", ByWhom<{ skill: string }>>
  | Message<"breaker.probed", { skill: string; task: string }>
  | Message<"access.refused", { client: string; operation: string; rule: string }>
  | Message<"access.granted", { client: string; operation: string }, { subject: unknown }>
  | Message<"access.erased", { client: string; operation: string }, { subject: unknown }>
  /** No copy is left of the runs whose erasure stubs lie up to this place in the stream. */
  | Message<"access.scrubbed", { client: string; through: number }>;

/** The chain that holds policies, clients, pauses and probes. Every other chain but `access` is a run. */
export const CONTROL_CHAIN = "control";

/** Refused operations, reads of unmasked originals, and erasures. No decision depends on it. */
export const ACCESS_CHAIN = "access";

/** What a decision rested on, kept with its first event so that replay can decide again. */
export interface Basis {
  /** The command. Its payload is left out when an event carries the same one, at `payloadAt`. */
  cause: { type: string; data: unknown; payload?: unknown; payloadAt?: number };
  policy: string;
  facts: Record<string, unknown>;
}

/** An event as stored. `sealed` is what redaction drops, and `sealedHash` keeps it in the chain. */
export interface StoredEvent {
  chain: string;
  /** Its position in the chain, from 1. */
  n: number;
  /** Milliseconds since the epoch. */
  at: number;
  type: string;
  data: unknown;
  sealed?: { salt: string; payload?: unknown; basis?: Basis };
  sealedHash?: string;
  prev: string;
  hash: string;
}

/** One message of the event stream: all the events of one decision. */
export interface DecisionRecord {
  format: 1;
  events: StoredEvent[];
  /** For a large decision, the object that holds it whole. `events` then lack `sealed`. */
  blob?: string;
}

export function isRunChain(chain: string): boolean {
  return /^[0-9a-f]{32}$/.test(chain);
}
