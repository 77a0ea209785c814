import type { Commit } from "../../../contracts/events/commit.js";
import type { RunEvent } from "../../../contracts/events/run-events.js";
import type { Alert } from "../../../contracts/team/alerts.js";
import { isRecord } from "../../../contracts/values/json.js";

function expiredSources(output: unknown): string[] {
  const results = isRecord(output) && Array.isArray(output.results) ? output.results : [];
  const expired = results.filter((result) => result?.standing === "expired");
  return [...new Set(expired.map((result) => String(result.source)))];
}

/** The id is the document's, so that it raises one alert however many searches find it. */
export function expiryAlerts(commit: Commit, events: RunEvent[]): Alert[] {
  const paths: string[] = [];
  for (const event of events)
    if (event.type === "step.succeeded" && event.data.skill?.startsWith("knowledge.search@"))
      paths.push(...expiredSources(event.payload.output));
  const at = commit.events[0]?.at ?? 0;
  return paths.map((path) => {
    const [cause, message] = [`document_expired:${path}`, `${path} has expired, and searches still find it.`];
    return { format: 1, id: cause, at, runId: commit.chain, kind: "document_expired", cause, message };
  });
}
