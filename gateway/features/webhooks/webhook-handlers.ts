import type { WEBHOOK_OPERATIONS, WebhookView } from "../../../contracts/api/webhooks.js";
import { webhookProblems } from "../../../contracts/team/gateway-variables.js";
import type { AddGauge, Sample } from "../../../telemetry/gauge.js";
import type { Handlers } from "../../operations/call.js";
import type { VisibleRuns } from "../../operations/visible-runs.js";
import type { Admission } from "../../runtime/admission.js";
import type { SenderParts } from "./webhook-sender.js";

type Sources = Pick<SenderParts, "deliveries" | "control" | "secrets">;

function webhookViews({ deliveries, control, secrets }: Sources): WebhookView[] {
  const { manifest } = control.team;
  const problems = webhookProblems(manifest, secrets);
  return Object.entries(manifest.clients).flatMap(([client, { webhook }]) => {
    if (!webhook) return [];
    const { waiting, oldestAt } = deliveries.backlog(client);
    const problem = problems.find((found) => found.client === client)?.problem;
    return { client, waiting, oldestAt: oldestAt === null ? undefined : new Date(oldestAt).toISOString(), problem };
  });
}

export function addWebhookGauges(sources: Sources, add: AddGauge): void {
  const views = webhookViews(sources);
  const byClient = (value: (view: WebhookView) => number): Sample[] =>
    views.map((view) => [value(view), { client: view.client }]);
  const ageOf = ({ oldestAt }: WebhookView): number =>
    oldestAt ? Math.max(0, Date.now() - Date.parse(oldestAt)) / 1000 : 0;
  add("bureau_webhook_backlog", "Outcomes that wait for the client's webhook", ...byClient(({ waiting }) => waiting));
  add("bureau_webhook_oldest_seconds", "The age of the oldest of those", ...byClient(ageOf));
  add(
    "bureau_webhook_unusable",
    "1 while this gateway lacks the webhook's secret or address",
    ...byClient(({ problem }) => Number(problem !== undefined)),
  );
}

export function webhookHandlers(
  parts: Sources & Pick<SenderParts, "handler"> & { visible: VisibleRuns; admission: Admission },
): Handlers<typeof WEBHOOK_OPERATIONS> {
  const { handler, visible, admission } = parts;
  return {
    async "runs.resend"({ runId }, call) {
      await visible.getOwn(call.caller, runId, "resending");
      admission.checkRate(call.caller.name);
      const { run } = await handler.execute(runId, { type: "resend", data: { by: call.caller.name } });
      return visible.viewAfter(call, run, 0);
    },
    "webhooks.list": async () => ({ webhooks: webhookViews(parts) }),
  };
}
