import type { Alert, AlertKind } from "../../../contracts/team/alerts.js";

/** The alerts of one kind and cause that go out as one message. */
export interface Digest {
  kind: AlertKind;
  cause: string;
  count: number;
  firstAt: number;
  lastAt: number;
  /** The first few. */
  alerts: Alert[];
}

const EXAMPLES_MAX = 5;
const EXAMPLE_BYTES_MAX = 1_000;
const CAUSE_BYTES_MAX = 300;
const ELLIPSIS = "…";

const TITLES: Record<AlertKind, string> = {
  review_overdue: "Review overdue",
  breaker_open: "Circuit breaker open",
  dead_letter: "Dead letter",
  compensation_failed: "Compensation failed",
  late_success: "Late success",
  denied: "Call denied",
  document_expired: "Document expired",
  document_damaged: "Document damaged",
  log_truncated: "Log truncated",
  schedule_failed: "Scheduled run failed",
  schedule_skipped: "Schedule skipped ticks",
  pinned_answer_flagged: "Pinned answer flagged",
  correction_dropped: "Correction ended",
  required_role_missing: "Required role missing",
};

export function addToDigest(digest: Digest | undefined, alert: Alert): Digest {
  const { kind, cause, at } = alert;
  if (!digest) return { kind, cause, count: 1, firstAt: at, lastAt: at, alerts: [alert] };
  return {
    ...digest,
    count: digest.count + 1,
    firstAt: Math.min(digest.firstAt, at),
    lastAt: Math.max(digest.lastAt, at),
    alerts: digest.alerts.length < EXAMPLES_MAX ? [...digest.alerts, alert] : digest.alerts,
  };
}

export function titleOf({ kind, cause, count }: Digest): string {
  return `[Bureau] ${TITLES[kind]}${count > 1 ? ` (${count} times)` : ""}: ${clip(oneLine(cause), CAUSE_BYTES_MAX)}`;
}

/** The title and count come first, so that they survive a channel's limit on length. */
export function textOf(digest: Digest): string {
  const lines = digest.alerts.map(({ at, runId, message }) =>
    clip(oneLine(`${timeOf(at)}${runId ? ` run ${runId}` : ""}: ${message}`), EXAMPLE_BYTES_MAX),
  );
  const more = digest.count - lines.length;
  if (more > 0) lines.push(`and ${more} more, the last at ${timeOf(digest.lastAt)}`);
  return [titleOf(digest), "", ...lines].join("\n");
}

/** Shortens text to a number of UTF-8 bytes, never inside a character. */
export function clip(text: string, bytesMax: number): string {
  if (Buffer.byteLength(text) <= bytesMax) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytesMax - Buffer.byteLength(ELLIPSIS)));
  return text.slice(0, read) + ELLIPSIS;
}

function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ");
}

function timeOf(at: number): string {
  return new Date(at).toISOString();
}
