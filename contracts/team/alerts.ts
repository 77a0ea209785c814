import { z } from "zod";
import { Duration, Name, VariableName } from "../values/primitives.js";

/** A channel that lists no kinds has these in the manifest, but for `denied`. One more would change its team's hash. */
const FIRST_KINDS = [
  "review_overdue",
  "breaker_open",
  "dead_letter",
  "compensation_failed",
  "late_success",
  "denied",
  "document_expired",
  "document_damaged",
  "required_role_missing",
  "log_truncated",
] as const;

export const AlertKind = z.enum([
  ...FIRST_KINDS,
  "schedule_failed",
  "schedule_skipped",
  "pinned_answer_flagged",
  "correction_dropped",
]);
export type AlertKind = z.infer<typeof AlertKind>;

export const Alert = z.object({
  format: z.literal(1),
  /** Raising the same id again changes nothing. */
  id: z.string().min(1),
  /** Milliseconds since 1970. */
  at: z.number().min(0).max(8.64e15),
  kind: AlertKind,
  /** Alerts of one kind and cause are sent as one message. For example "breaker:orders.history@1.0.0". */
  cause: z.string().min(1),
  message: z.string(),
  runId: z.string().optional(),
});
export type Alert = z.infer<typeof Alert>;

/** How long an undelivered alert waits, and how long a raised id is remembered. */
export const ALERT_MEMORY_MS = 7 * 24 * 3_600_000;

export const alertBuckets = { recent: "alerts", forever: "alerts-once" };

/** Refusals are routine, so a channel gets `denied` only by listing it. */
const USUAL_KINDS = FIRST_KINDS.filter((kind) => kind !== "denied");
const Kinds = z.array(AlertKind).min(1).default(USUAL_KINDS);

/** The kinds that a channel gets. The usual ones stand for all but `denied`. */
export function kindsOf({ kinds }: Pick<AlertChannel, "kinds">): AlertKind[] {
  return kinds.join() === USUAL_KINDS.join() ? AlertKind.options.filter((kind) => kind !== "denied") : kinds;
}

const Mailbox = z.email({ pattern: z.regexes.html5Email });

const SmtpChannel = z.strictObject({
  type: z.literal("smtp"),
  /** The variable that holds `smtp://user:password@host:587`, or `smtps://` for TLS from the start. */
  urlEnv: VariableName,
  from: Mailbox,
  to: z.array(Mailbox).min(1),
  kinds: Kinds,
});

const WebhookChannel = z.strictObject({
  type: z.literal("webhook"),
  /** The variable that holds the address. Slack's and WeCom's addresses are themselves secrets. */
  urlEnv: VariableName,
  format: z.enum(["json", "slack", "wecom"]).default("json"),
  kinds: Kinds,
});

export const AlertChannel = z.discriminatedUnion("type", [SmtpChannel, WebhookChannel]);
export type AlertChannel = z.infer<typeof AlertChannel>;

/** Parsing its own output gives the same value, so a manifest can carry it. */
export const AlertSettings = z.strictObject({
  channels: z.record(Name, AlertChannel).default({}),
  /** After a message, further alerts of its cause are collected for this long. */
  groupWindow: Duration.refine((millis) => millis <= 24 * 3_600_000, "use at most 24h").default(300_000),
});
export type AlertSettings = z.infer<typeof AlertSettings>;
export type AlertSettingsInput = z.input<typeof AlertSettings>;

/** The environment variables whose values `startAlerts` needs. */
export function alertSecretNames({ channels }: AlertSettings): string[] {
  return [...new Set(Object.values(channels).map(({ urlEnv }) => urlEnv))];
}

/** Logs the alert, and resolves once it is stored for every channel that wants it. Safe to repeat. */
export type Raise = (alert: Alert) => Promise<void>;
