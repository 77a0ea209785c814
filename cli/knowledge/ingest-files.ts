import map from "p-map";
import type { BureauClient } from "../../client/client.js";
import type { Output } from "../../contracts/api/operations.js";
import { type Failure, failure, hasCode, toFailure } from "../../contracts/errors/errors.js";
import type { Trust } from "../../contracts/knowledge/catalog.js";
import type { Warning } from "../../contracts/knowledge/document.js";
import { sha256 } from "../../contracts/values/json.js";
import { isPassedOver } from "../../ingest/formats/formats.js";
import { readSourceFile, type SourceFile } from "../../ingest/source-files.js";
import { outputOf } from "../base/connection.js";
import { describeFailure, progress } from "../base/output.js";

export interface Ingested {
  path: string;
  status: "added" | "updated" | "unchanged" | "awaiting_confirmation" | "skipped" | "failed" | "removed" | "kept";
  chunks?: number;
  warnings?: Warning[];
  reason?: string;
  error?: Failure;
}

type Known = Output<"documents.compare">["unchanged"][number];

interface Plan {
  workflow: string;
  unchanged: Map<string, Known>;
  pinned: Set<string>;
}

type Hashed = SourceFile & { sha256?: string };

/** Enough to keep the parser and the indexer both busy. */
const IN_FLIGHT = 4;
/** The longest paths still fit in one request. */
const COMPARED_AT_ONCE = 2500;

/** One bad file never stops a batch, but with no gateway every file would fail in turn. */
export function failed(path: string, thrown: unknown): Ingested {
  const error = toFailure(thrown);
  if (hasCode(error, "GATEWAY_UNREACHABLE", "UNAUTHENTICATED")) throw thrown;
  return { path, status: "failed", error };
}

export function withProgress<Item, Result>(
  verb: string,
  items: Item[],
  act: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  let done = 0;
  const actAndCount = async (item: Item): Promise<Result> => {
    const result = await act(item);
    progress(`${verb} ${++done} of ${items.length}`, done === items.length);
    return result;
  };
  return map(items, actAndCount, { concurrency: IN_FLIGHT });
}

async function hashed(found: SourceFile): Promise<Hashed> {
  if (found.skipped || found.error) return found;
  return readSourceFile(found.file).then(
    (bytes) => ({ ...found, sha256: sha256(bytes) }),
    (error: unknown) => ({ ...found, error: toFailure(error) }),
  );
}

function commonFolder(paths: string[]): string {
  const [first = [], ...rest] = paths.map((path) => path.split("/").filter(Boolean));
  const shared = first.findIndex((segment, at) => rest.some((other) => other[at] !== segment));
  return `/${(shared < 0 ? first : first.slice(0, shared)).join("/")}`;
}

/** The catalog is the only record of what is done, so a second run resumes the first from any machine. */
async function planFor(client: BureauClient, found: Hashed[], trust: Trust): Promise<Plan> {
  const offered = found.flatMap(({ path, sha256: hash }) => (hash ? { path, sha256: hash } : []));
  const plan: Plan = { workflow: "ingest", unchanged: new Map(), pinned: new Set() };
  for (let start = 0; start < offered.length; start += COMPARED_AT_ONCE) {
    const files = offered.slice(start, start + COMPARED_AT_ONCE);
    const folder = commonFolder(files.map(({ path }) => path));
    const answer = await client.call("documents.compare", { folder, trust, files });
    plan.workflow = answer.workflow;
    for (const known of answer.unchanged) plan.unchanged.set(known.path, known);
    for (const path of answer.pinned) plan.pinned.add(path);
  }
  return plan;
}

function leftAsItIs({ path, state, chunks }: Known): Ingested {
  const message = `It is ${state}, and stays out of search until it is restored`;
  const warnings = state === "deprecated" ? [{ code: "NOT_SEARCHABLE", message }] : [];
  return { path, status: state === "awaiting_confirmation" ? state : "unchanged", chunks, warnings };
}

async function ingestOne(client: BureauClient, found: Hashed, trust: Trust, plan: Plan): Promise<Ingested> {
  const { path, skipped, error } = found;
  if (skipped) return { path, status: "skipped", reason: skipped };
  if (error) return { path, status: "failed", error };
  if (plan.pinned.has(path)) {
    const message = "The lock pins another file here. If the change is meant, run `bureau lock` and deploy it first.";
    return { path, status: "failed", error: failure("DOCUMENT_PINNED", message) };
  }
  // An upload has no source, so no folder's pruning removes it.
  const source = trust === "uploaded" ? undefined : found.source;
  const known = plan.unchanged.get(path);
  if (known) {
    if (source && found.sha256 && known.source !== source)
      await client.call("documents.adopt", { path, sha256: found.sha256, source });
    return leftAsItIs(known);
  }
  const input = { path, file: await client.call("files.put", await readSourceFile(found.file)), source };
  return plan.workflow === "ingest"
    ? outputOf(client, "ingest", { ...input, trust })
    : outputOf(client, "upload", input);
}

export async function ingestFiles(
  client: BureauClient,
  files: SourceFile[],
  trust: Trust,
): Promise<Array<Ingested & { file: string }>> {
  const found = await withProgress("Read", files, hashed);
  const plan = await planFor(client, found, trust);
  return withProgress("Ingested", found, async (each) => {
    const { file, path, isInFolder } = each;
    const result = await ingestOne(client, each, trust, plan).catch((error: unknown) => failed(path, error));
    const isSkipped = isInFolder && result.error && isPassedOver(file, result.error);
    return isSkipped ? { file, path, status: "skipped", reason: result.error?.message } : { ...result, file };
  });
}

export function describeIngested(documents: Ingested[], whenNone: string): string {
  const line = (label: string, path: string, text?: string): string =>
    `${label.padEnd(9)}${path}${text ? `: ${text}` : ""}`;
  const remarks = documents.flatMap(({ path, status, reason, error, warnings = [] }) => [
    ...(["skipped", "removed", "kept"].includes(status) ? [line(status, path, reason)] : []),
    ...(error ? [line("failed", path, describeFailure(error))] : []),
    ...warnings.map((warning) => line("warning", path, describeFailure(warning))),
  ]);
  const counts = new Map<string, number>();
  for (const { status } of documents) counts.set(status, (counts.get(status) ?? 0) + 1);
  const summary = [...counts].map(([status, count]) => `${count} ${status.replace("_", " ")}`).join(", ");
  return [...remarks, `${summary || whenNone}.`].join("\n");
}
