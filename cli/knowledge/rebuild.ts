import type { BureauClient } from "../../client/client.js";
import { BureauError, codedError } from "../../contracts/errors/errors.js";
import { knowledgeIndex } from "../../contracts/knowledge/index-skills.js";
import { failed, type Ingested, withProgress } from "./ingest-files.js";

async function rebuild(client: BureauClient, path: string): Promise<Ingested> {
  const run = await client.settled(await client.call("documents.reindex", { path }));
  if (run.status === "succeeded") return knowledgeIndex.output.parse(run.output);
  throw run.error ? BureauError.from(run.error) : codedError("NEEDS_REVIEW", `Run ${run.runId} waits for a person.`);
}

export function rebuildEach(
  client: BureauClient,
  documents: Array<Pick<Ingested, "path" | "reason">>,
): Promise<Ingested[]> {
  return withProgress("Reindexed", documents, async ({ path, reason }) => ({
    ...(await rebuild(client, path).catch((error: unknown) => failed(path, error))),
    reason,
  }));
}

/** Rebuilds every document from its original. */
export async function reindexAll(client: BureauClient): Promise<Ingested[]> {
  const { documents } = await client.call("documents.outdated", { folder: "/", all: true });
  const paths = documents.map(({ path }) => ({ path }));
  return rebuildEach(client, paths);
}
