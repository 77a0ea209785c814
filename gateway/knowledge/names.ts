import { isRecord } from "../../contracts/json.js";
import { KnowledgePath } from "../../contracts/paths.js";
import type { Submission } from "../../contracts/submission.js";
import { publicPath } from "../../ingest/masking/paths.js";
import { canonicalPath } from "../../knowledge/chunks.js";
import type { Services } from "../services.js";

const STORES = /^(?:ingest|upload|document\.parse|knowledge\.index)(?:@|$)/;
const FINDS = /^knowledge\.(?:get|update|delete)(?:@|$)/;

/** Masks the file's name in a request to the knowledge base, before the request goes on the record. */
export async function withPublicNames({ patrol, catalog }: Services, submission: Submission): Promise<Submission> {
  const { workflow, input } = submission;
  const finds = FINDS.test(workflow);
  if (!(finds || STORES.test(workflow)) || !patrol.hasKnowledge || !isRecord(input)) return submission;
  const shown = { ...input };
  for (const field of ["path", "source", "name"]) {
    const given = input[field];
    // What is too long to be a path is refused, and is not worth reading.
    if (typeof given === "string" && given.length <= 4096) shown[field] = await publicPath(given);
  }
  const path = KnowledgePath.safeParse(input.path).data;
  if (finds && path && shown.path !== path) {
    // A document that was stored under its clear name keeps it until it is indexed again.
    await catalog.refresh();
    const holds = (each: string): boolean => catalog.entries.has(canonicalPath(each));
    if (holds(path) && !holds(shown.path as string)) return submission;
  }
  return { ...submission, input: shown };
}
