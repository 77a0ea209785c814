import type { Failure } from "../../contracts/errors/errors.js";
import type { Answer, Claim, DeferReason, Message, ReviewAction, RunRequest } from "../../contracts/events/events.js";
import type { Rating } from "../../contracts/runtime/submission.js";
import type { CallReply } from "../../contracts/runtime/work.js";

/** One worker's hold on one dispatch of a step. */
export interface Holder {
  step: string;
  attempt: number;
  nonce: string;
}

export type Command =
  | Message<
      "submit",
      /** `acceptedAt` is given where that was earlier than now. */
      {
        workflow: string;
        client: string;
        submissionSeq?: number;
        retryOf?: string;
        refusal?: Failure;
        acceptedAt?: number;
      },
      RunRequest
    >
  | Message<"claim", Holder & Claim>
  | Message<"succeed", Holder, Answer>
  | Message<"fail", Holder & { deliberate: boolean }, { error: Failure }>
  | Message<
      "call",
      /** Without `undoesItself`, as in the records of 0.1.0, a called workflow is undone only with its run. */
      Holder & { target: string; occurrence: number; wait: boolean; undoesItself?: boolean },
      { input: unknown }
    >
  | Message<"defer", { step: string; attempt: number; reason: DeferReason }>
  | Message<"defer-outcome", object>
  | Message<
      "review",
      /** Without `checksFit`, as in the records of 0.1.0, a review step takes any correction. */
      { review: number; action: ReviewAction; by: string; checksFit?: boolean },
      { output?: unknown; comment?: string; onBehalfOf?: string }
    >
  | Message<"cancel", { by: string }>
  /** In the records of 0.1.0. A decision asks about doubt by itself. */
  | Message<"restore", { by: string }>
  | Message<"lose-queue", object>
  | Message<"retry", { by: string }>
  | Message<"rate", { by: string }, Rating>
  | Message<"tick", object>;

export type CommandOf<Type extends Command["type"]> = Command & { type: Type };

/** What a worker is told. Other commands have no reply. */
export type Reply = CallReply | undefined;
