// Apart from the schemas, so that a browser can load it without zod.
export const RUN_STATUSES = ["running", "needs_human_review", "succeeded", "failed", "cancelled"] as const;

export function isFinished(status: (typeof RUN_STATUSES)[number]): boolean {
  return status !== "running" && status !== "needs_human_review";
}
