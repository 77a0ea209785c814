import { z } from "zod";
import { RunView } from "../runtime/views.js";
import { type Declarations, NoInput } from "./declaration.js";
import { OfRun, RUN_ERRORS } from "./runs.js";

export const WebhookView = z.object({
  client: z.string(),
  waiting: z.number().describe("Outcomes that are still to be delivered."),
  oldestAt: z.string().optional().describe("Since when the first of them has waited."),
  problem: z.string().optional().describe("Why the gateway that answers cannot send to it."),
});
export type WebhookView = z.infer<typeof WebhookView>;

export const WEBHOOK_OPERATIONS = {
  "runs.resend": {
    route: "POST /v1/runs/:runId/resend",
    summary: "Sends a run's outcome to its client's webhook again",
    repeatable: "always",
    input: OfRun,
    output: RunView,
    errors: ["WEBHOOK_NOT_DECLARED", "NO_OUTCOME_YET", ...RUN_ERRORS],
  },
  "webhooks.list": {
    route: "GET /v1/webhooks",
    summary: "Shows each client's webhook, with what waits for it",
    needs: ["operate", "audit"],
    input: NoInput,
    output: z.object({ webhooks: z.array(WebhookView) }),
  },
} as const satisfies Declarations;
