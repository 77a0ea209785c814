import type { Command } from "commander";
import type { Readiness } from "../../../contracts/api/deployment.js";
import type { Input } from "../../../contracts/api/operations.js";
import type { WebhookView } from "../../../contracts/api/webhooks.js";
import { hasCode, toFailure } from "../../../contracts/errors/errors.js";
import type { RoleView } from "../../../contracts/runtime/views.js";
import { DAY_MS } from "../../../contracts/values/days.js";
import { connect } from "../../base/connection.js";
import { type Finding, fault, warning, well } from "./finding.js";

function roleFindings({ name, state, backlog, tasks, paused, breakers }: RoleView): Finding[] {
  const idle = tasks.queued > 0 ? fault : warning;
  return [
    ...(state === "no_workers"
      ? [
          idle(
            `role ${name}`,
            `no workers, and ${backlog} tasks wait`,
            `Start \`bureau worker --role ${name}\`, or read its log.`,
          ),
        ]
      : []),
    ...(paused
      ? [warning(`role ${name}`, `paused by ${paused.by}. ${paused.reason ?? ""}`, `\`bureau roles resume ${name}\``)]
      : []),
    ...breakers.map(({ skill }) =>
      warning(
        `role ${name}`,
        `the breaker of ${skill} is open`,
        `Mend the cause, then \`bureau roles reset-breaker ${skill}\`.`,
      ),
    ),
  ];
}

const WEBHOOK_LATE_MS = 300_000;

function webhookFindings({ client, waiting, oldestAt, problem }: WebhookView): Finding[] {
  const name = `webhook of ${client}`;
  if (problem) return [fault(name, `${problem}, and ${waiting} outcomes wait`, "Mend that, and restart the gateway.")];
  if (!oldestAt || Date.now() - Date.parse(oldestAt) < WEBHOOK_LATE_MS) return [];
  return [
    warning(name, `${waiting} outcomes wait, since ${oldestAt}`, "`bureau runs show RUN` says why a try failed."),
  ];
}

function brokerFindings({ storage, broker: { servers, down, unflushed }, logTruncatedAt }: Readiness): Finding[] {
  const isRecent = logTruncatedAt && Date.now() - Date.parse(logTruncatedAt) < DAY_MS;
  return [
    storage === "nearly_full" &&
      fault("storage", "nearly full, so new runs are refused", "Grow the broker's disk, or turn on retention."),
    down.length > 0 &&
      fault(
        "broker",
        `${down.length} of ${servers} servers down: ${down.join(", ")}`,
        "Start it again, before another fails.",
      ),
    unflushed &&
      warning(
        "broker",
        "it does not flush each write, so a power cut of all its servers can lose runs",
        "Put `sync_interval: always` in each server's `jetstream` block.",
      ),
    isRecent &&
      fault(
        "record",
        `the broker lost the end of the log, which was noticed at ${logTruncatedAt}`,
        "Settle `bureau reviews`, and check the broker's disk. This finding ends after a day.",
      ),
  ].filter((finding): finding is Finding => Boolean(finding));
}

export async function systemFindings(command: Command): Promise<Finding[]> {
  try {
    const client = connect(command, 0);
    const readiness = await client.readiness();
    const { problems, search } = readiness;
    if (problems.length > 0)
      return [fault("gateway", problems.join(" "), "Check the broker's health and its disk, and both clocks.")];
    const count = async (query: Input<"runs.list">): Promise<number> =>
      (await client.call("runs.list", { ...query, limit: 1000 })).runs.length;
    const [{ roles }, { webhooks }, quarantined, dead, undelivered] = await Promise.all([
      client.call("roles.list", {}),
      client.call("webhooks.list", {}),
      count({ status: "quarantined" }),
      count({ deadLetters: true }),
      count({ undelivered: true }),
    ]);
    return [
      well("gateway", "ready"),
      ...brokerFindings(readiness),
      ...(search?.mode === "keywords"
        ? [
            warning(
              "search",
              `on keywords only: ${search.reason}`,
              "Restart without --keywords-only, then run `bureau reindex`.",
            ),
          ]
        : []),
      ...(search?.mode === "hybrid" && search.reason
        ? [fault("search", `fails for want of a model: ${search.reason}`, "Mend or replace the model, and restart.")]
        : []),
      ...roles.flatMap(roleFindings),
      ...webhooks.flatMap(webhookFindings),
      ...(undelivered > 0
        ? [
            warning(
              "webhooks",
              `${undelivered} outcomes were given up on`,
              "Mend the receiver, then `bureau runs resend --all --undelivered`.",
            ),
          ]
        : []),
      ...(quarantined > 0
        ? [fault("runs", `${quarantined} quarantined`, "The gateway's log names the cause for each.")]
        : []),
      ...(dead > 0
        ? [warning("runs", `${dead} dead letters`, "Mend the skill, then `bureau runs retry --all --dead-letters`.")]
        : []),
    ];
  } catch (thrown) {
    const { message } = toFailure(thrown);
    if (hasCode(thrown, "NOT_RUNNING")) return [well("system", "none is running here")];
    return [
      fault("system", message, "Check that the gateway runs, and that the token is that of a client who may operate."),
    ];
  }
}
