import { z } from "zod";
import { IdempotencyKey, RunId } from "../runtime/submission.js";
import { SignalName } from "../team/waits.js";
import { Name } from "../values/primitives.js";
import { LabelFilter } from "../values/query.js";
import type { Declarations } from "./declaration.js";
import { RUN_ERRORS } from "./runs.js";

const Sending = z.strictObject({ name: SignalName, payload: z.unknown().optional(), key: IdempotencyKey.optional() });

/** A sender need not be allowed to see the run, and learns no more of it than this. */
export const SignalReceipt = z.object({
  runId: z.string(),
  signal: z.string(),
  taken: z.boolean().describe("A step has taken it. Otherwise it is kept for one."),
  repeated: z.boolean().describe("The run already had a signal with this key, and nothing changed."),
});
export type SignalReceipt = z.infer<typeof SignalReceipt>;

const terms = { repeatable: "with-key", body: "payload", output: SignalReceipt } as const;
const errors = [
  "RUN_FINISHED",
  "SIGNAL_UNKNOWN",
  "INPUT_INVALID",
  "IDEMPOTENCY_KEY_REUSED",
  "TOO_MANY_SIGNALS",
  "FILE_NOT_FOUND",
  ...RUN_ERRORS,
] as const;

export const SIGNAL_OPERATIONS = {
  "runs.signal": {
    route: "POST /v1/runs/:runId/signals/:name",
    summary: "Sends a run a signal. The caller's role needs it under `signals`",
    input: Sending.extend({ runId: RunId }),
    ...terms,
    errors,
  },
  "signals.send": {
    route: "POST /v1/signals/:name",
    summary: "Sends a signal to the one open run that has a key, or labels",
    input: Sending.extend({
      runKey: IdempotencyKey.optional().describe("The key that the run was submitted with"),
      label: LabelFilter,
      client: Name.optional().describe("The client that submitted the run"),
    }),
    ...terms,
    errors: ["SIGNAL_AMBIGUOUS", ...errors],
  },
} as const satisfies Declarations;
