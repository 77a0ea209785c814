import type { BureauClient } from "../client/client.js";
import { BureauError, codedError } from "../contracts/errors/errors.js";
import type { RunView } from "../contracts/runtime/views.js";
import { failed, type Ingested, withProgress } from "./ingesting.js";

type Outdated = { documents: Array<{ path: string; reason: string }>; total: number };

export function outdatedUnder(client: BureauClient, folder: string, all: boolean | undefined): Promise<Outdated> {
  return client.get<Outdated>("/v1/documents/outdated", { folder, all });
}

async function rebuild(client: BureauClient, path: string): Promise<Ingested> {
  let run = await client.post<RunView>("/v1/documents/reindex", { path }, true);
  while (run.status === "running") run = await client.get(`/v1/runs/${run.runId}`, { wait: 25 });
  if (run.status === "succeeded") return run.output as Ingested;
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
  const { documents } = await outdatedUnder(client, "/", true);
  const paths = documents.map(({ path }) => ({ path }));
  return rebuildEach(client, paths);
}
