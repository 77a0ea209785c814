import type { Commit } from "../../../contracts/events/commit.js";
import type { RunEvent } from "../../../contracts/events/run-events.js";
import { knowledgeIndex } from "../../../contracts/knowledge/index-skills.js";
import type { Alert } from "../../../contracts/team/alerts.js";

/** A source brings new versions with nobody watching, and the answers then lose what a keeper corrected. */
export function correctionAlerts(commit: Commit, events: RunEvent[]): Alert[] {
  return events.flatMap((event) => {
    if (event.type !== "step.succeeded" || !event.data.skill?.startsWith("knowledge.index@")) return [];
    const { path, version, warnings } = knowledgeIndex.output.safeParse(event.payload.output).data ?? {};
    if (!warnings?.some(({ code }) => code === "CORRECTION_DROPPED")) return [];
    const [kind, at] = ["correction_dropped", commit.events[0]?.at ?? 0] as const;
    const message = `A new version of ${path} has ended a correction. Make it again if it still holds.`;
    return { format: 1, id: `${kind}:${version}`, at, runId: commit.chain, kind, cause: kind, message };
  });
}
