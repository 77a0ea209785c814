import { randomUUID } from "node:crypto";
import { codedError, type Failure, isBureauError, toFailure } from "../../contracts/errors/errors.js";
import type { CommandOf } from "../../contracts/events/commands.js";
import { subjects } from "../../contracts/runtime/subjects.js";
import type { Submission } from "../../contracts/runtime/submission.js";
import { activeProfile } from "../../engine/control.js";
import { isRefusal, type Run, runIdOf } from "../../engine/run/run.js";
import { messagingAttributes, type SpanPlan, validTraceparent } from "../../telemetry/tracing.js";
import { screenNames } from "../features/knowledge/screen-names.js";
import type { Services } from "../services.js";
import { checkClientFiles } from "./client-files.js";
import { successorOf } from "./retries.js";

export interface Sender {
  client: string;
  key: string;
  /** The message's place in the client's stream, when it came over NATS. */
  submissionSeq?: number;
  /** When the broker stored that message. */
  acceptedAt?: number;
  address?: string;
  traceparent?: string;
}

export interface Submitted {
  run: Run;
  /** Set when it was turned away. The run then only records that, and the key is still free. */
  refusal?: Failure;
}

const SENDERS_FAULTS = ["IDEMPOTENCY_KEY_REUSED", "FILE_NOT_FOUND"];
const TURNED_AWAY = codedError("REFUSED", "The engine refused the submission.");

function commandOf(
  { control }: Services,
  sender: Sender,
  submission: Submission,
  refusal?: Failure,
): CommandOf<"submit"> {
  const { client, key, submissionSeq, acceptedAt, address, traceparent } = sender;
  const { workflow, ...request } = submission;
  const attributes = activeProfile(control.state, client)?.attributes ?? {};
  return {
    type: "submit",
    data: { workflow, client, submissionSeq, acceptedAt, refusal },
    payload: { key, ...request, attributes, address, traceparent, seed: randomUUID() },
  };
}

/** Records a refusal under an id of its own. Without `refusal`, the engine gives its own reason again. */
export async function recordRefusal(
  services: Services,
  sender: Sender,
  given: Submission,
  refusal?: Failure,
): Promise<Submitted> {
  const { submission } = await screenNames(services, sender.client, given);
  const runId = runIdOf(sender.client, sender.key, "refused", String(sender.submissionSeq ?? randomUUID()));
  const { run } = await services.handler.act(runId, {
    expectsNew: true,
    command: () => commandOf(services, sender, submission, refusal),
    vet({ run: decided }) {
      if (!isRefusal(decided))
        throw codedError("POLICY_CHANGED", "The rules just changed. Try again.", { retryable: true });
    },
  });
  return { run, refusal: run.stop?.error };
}

async function startOrFind(
  services: Services,
  sender: Sender,
  given: Submission,
  admit: () => void,
): Promise<Submitted> {
  const { submission, refusal } = await screenNames(services, sender.client, given);
  if (refusal) return recordRefusal(services, sender, submission, refusal);
  let isAdmitted = false;
  try {
    await checkClientFiles(services, sender.client, submission.input);
    const { run } = await services.handler.act(runIdOf(sender.client, sender.key), {
      expectsNew: true,
      command(existing) {
        if (!existing && !isAdmitted) admit();
        isAdmitted = true;
        return commandOf(services, sender, submission);
      },
      vet({ run: decided }, isNew) {
        if (isNew && isRefusal(decided)) throw TURNED_AWAY;
      },
    });
    let latest = run;
    // The key names the last of the runs that retried one another.
    while (latest.retriedAs) {
      const { id } = await successorOf(services, latest);
      latest = (await services.handler.execute(id, commandOf(services, sender, submission))).run;
    }
    return { run: latest };
  } catch (error) {
    if (error === TURNED_AWAY) return recordRefusal(services, sender, submission);
    // A late retry must not put an erased input back on the record.
    if (isBureauError(error) && error.code === "RUN_REMOVED")
      return recordRefusal(services, sender, { ...submission, input: null, onBehalfOf: undefined }, toFailure(error));
    if (!isBureauError(error) || !SENDERS_FAULTS.includes(error.code)) throw error;
    return recordRefusal(services, sender, submission, toFailure(error));
  }
}

/** Starts a run, or finds the one that the key names. `admit` may turn a new run away without a record. */
export function submit(
  services: Services,
  sender: Sender,
  submission: Submission,
  admit = (): void => {},
): Promise<Submitted> {
  const isQueued = sender.submissionSeq !== undefined;
  const plan: SpanPlan = {
    name: "submit",
    kind: isQueued ? "consumer" : "server",
    parent: validTraceparent(sender.traceparent),
    attributes: isQueued ? messagingAttributes("process", subjects.submit(sender.client)) : {},
  };
  return services.tracer.within(plan, async (span) => {
    const submitted = await startOrFind(services, { ...sender, traceparent: span.traceparent }, submission, admit);
    const { run, refusal } = submitted;
    span.describe({ "bureau.run.id": run.id, "bureau.client": sender.client, "bureau.workflow": run.start.workflow });
    if (refusal) span.fail(refusal.code);
    return submitted;
  });
}
