import { stat } from "node:fs/promises";
import { posix } from "node:path";
import type { BureauClient } from "../../client/client.js";
import { codedError } from "../../contracts/errors/errors.js";
import { type FileRules, isLitter, type SourceFile, sourceOfFolder } from "../../ingest/source-files.js";
import { outputOf } from "../base/connection.js";
import { failed, type Ingested, withProgress } from "./ingest-files.js";

/** What the catalog calls each of the folders among the paths given. */
export async function prunableSources(given: string[], sourceName?: string, rules?: FileRules): Promise<string[]> {
  const sources: string[] = [];
  for (const path of given)
    if ((await stat(path)).isDirectory()) sources.push(await sourceOfFolder(path, sourceName, rules));
  if (sources.length > 0) return sources;
  throw codedError("USAGE", "--prune removes what has gone from a folder, so name a folder.");
}

function ancestry(path: string): string[] {
  return path === "/" ? [path] : [path, ...ancestry(posix.dirname(path))];
}

/** Deletes the documents that came from these folders, and whose files are surely gone from them. */
export async function prune(
  client: BureauClient,
  { sources, prefix, found }: { sources: string[]; prefix: string; found: SourceFile[] },
): Promise<Ingested[]> {
  const { documents } = await client.call("documents.sources", { folder: prefix });
  // A file that failed is among these, and so is a folder that could not be listed.
  const seen = new Set(found.map(({ path }) => posix.resolve(path)));
  const absent = documents.filter(({ path }) => !ancestry(path).some((each) => seen.has(each)));
  return withProgress("Pruned", absent, async ({ path, source }): Promise<Ingested> => {
    const inside = posix.relative(prefix, path);
    if (!sources.some((folder) => source === `${folder}/${inside}`))
      return { path, status: "kept", reason: `it came from ${source ?? "an upload or another client"}` };
    if (inside.split("/").some(isLitter)) return { path, status: "kept", reason: "hidden files are not looked for" };
    return outputOf(client, "knowledge.delete@1", { path }).then(
      () => ({ path, status: "removed" }),
      (error: unknown) => failed(path, error),
    );
  });
}
