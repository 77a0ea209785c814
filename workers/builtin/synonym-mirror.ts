import type { SynonymGroups, SynonymsReply } from "../../contracts/knowledge/synonyms.js";
import type { TaskClient } from "../tasks/task-client.js";

/** Gives each task the synonyms of the team in force, so that no answer is cached under a team that it did not follow. */
export function synonymMirror(): (gateway: TaskClient, signal: AbortSignal) => () => Promise<SynonymGroups> {
  let held: Required<SynonymsReply> = { team: "", groups: [] };
  return (gateway, signal) => async () => {
    const known = held;
    const { team, groups = known.groups } = await gateway.ask<SynonymsReply>(
      { op: "synonyms", team: known.team },
      signal,
    );
    held = { team, groups };
    return groups;
  };
}
