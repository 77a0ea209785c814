import { createReadStream, existsSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseLine } from "../../../../audit/lines.js";
import { askAll } from "../../../../bus/connection/ask-all.js";
import type { Streams } from "../../../../bus/connection/streams.js";
import { holdsWithin } from "../../../../bus/queues/rewrite.js";
import { messageOf } from "../../../../contracts/errors/errors.js";
import { stubIn } from "../../../../contracts/events/codec.js";
import { type Commit, isRunChain } from "../../../../contracts/events/commit.js";
import { getOrInsert } from "../../../../contracts/values/collections.js";
import { filesIn, hasTrace } from "../../../projections/traces.js";
import { explain } from "../../../runtime/explain.js";
import type { RetentionParts } from "./archive-folder.js";

/** An erasure may be asked of any gateway, and archives lie on the disks of those that have `--archive`. */
const SUBJECT = "bureau.archives";
const WORK_MS = 120_000;
/** A draft that lasts longer was left by a crash. If its writer is only slow, it fails and removes no run. */
const DRAFT_LIFE_MS = 10_000;
const FOUND_MAX = 20_000;

/** To list the archived runs with one of the traces, reading only archives with one of the words. Else, to clean. */
interface ArchiveRequest {
  find?: { words: string[]; traces: string[] };
}

interface ArchiveReport {
  /** The runs that were looked for, or the archives that hold no erased run any more. */
  found: string[];
  failures: string[];
}

function namesIn(dir: string): Promise<string[]> {
  return readdir(dir).catch((error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? [] : Promise.reject(error)));
}

function commitsIn(text: string): Commit[] {
  const commits = new Map<number, Commit>();
  for (const line of text.split("\n").filter(Boolean).map(parseLine)) {
    if (!("event" in line) || !isRunChain(line.event.chain)) continue;
    const { seq, event } = line;
    const empty = (): Commit => ({ seq, chain: event.chain, events: [], bytes: 0, mayNameFiles: true });
    getOrInsert(commits, seq, empty).events.push(event);
  }
  return [...commits.values()];
}

/** An archive's first line lists its runs. A crash can leave one that no stub names, so each is asked. */
async function listsAny(file: string, runs: Set<string>): Promise<boolean> {
  const input = createReadStream(file);
  try {
    for await (const line of createInterface({ input }))
      return (line.match(/\b[0-9a-f]{32}\b/g) ?? []).some((id) => runs.has(id));
    return false;
  } finally {
    input.destroy();
  }
}

/** Puts each erased run's stub in its place. It looks again after writing, in case another gateway wrote too. */
async function clean(parts: RetentionParts, name: string): Promise<void> {
  const file = join(parts.folder.dir, name);
  for (;;) {
    await parts.index.current();
    const commits = commitsIn(await readFile(file, "utf8"));
    const doomed = commits.filter((commit) => !stubIn(commit) && parts.index.isBeingErased(commit.chain));
    const erased = new Set(doomed.map(({ chain }) => chain));
    if (erased.size === 0) return;
    // Signing it again must not cover up damage.
    await parts.folder.verify(file);
    const kept = commits.filter(({ chain }) => !erased.has(chain));
    const stubs = await Promise.all([...erased].map((runId) => parts.events.last(runId)));
    await parts.folder.dropFilesBeyond(name, filesIn(kept));
    await parts.folder.writeExport(name, [...kept, ...stubs.flatMap((stub) => stub ?? [])]);
  }
}

async function perform(parts: RetentionParts, { find }: ArchiveRequest): Promise<ArchiveReport> {
  await parts.index.current();
  const erased = new Set(parts.index.beingErased().map(({ id }) => id));
  const { dir } = parts.folder;
  const wanted = new Set(find?.traces);
  const found = new Set<string>();
  const visit = async (name: string, file: string): Promise<void> => {
    if (name.endsWith(".tmp") && !(await holdsWithin(DRAFT_LIFE_MS, async () => !existsSync(file))))
      await rm(file, { force: true });
    if (!name.endsWith(".jsonl")) return;
    if (find) {
      const text = await readFile(file, "utf8");
      for (const commit of find.words.some((word) => text.includes(word)) ? commitsIn(text) : [])
        if (hasTrace(commit, wanted)) found.add(commit.chain);
    } else if (await listsAny(file, erased)) {
      await parts.folder.mutex.run(dir, () => clean(parts, name));
      found.add(name);
    }
  };
  const failures: string[] = [];
  for (const name of await namesIn(dir)) {
    await visit(name, join(dir, name)).catch((error: unknown) => {
      failures.push(`Archive ${name} may still hold the data. Mend or delete it: ${messageOf(error)}`);
    });
  }
  if (found.size > FOUND_MAX) failures.push("The archives hold more such runs than one erasure takes.");
  return { found: [...found].slice(0, FOUND_MAX), failures: failures.slice(0, 100) };
}

/** Answers twice: at once, to be counted, and then with its report. */
export function serveArchives(parts: RetentionParts): void {
  const subscription = parts.events.streams.nc.subscribe(SUBJECT, {
    callback(error, message) {
      if (error) return;
      message.respond();
      perform(parts, message.json())
        .catch((cause: unknown) => ({ found: [], failures: [`The archives cannot be read: ${messageOf(cause)}`] }))
        .then((report) => message.respond(JSON.stringify(report)))
        .catch((cause: unknown) => explain(parts.log, cause));
    },
  });
  parts.closing.addEventListener("abort", () => subscription.unsubscribe());
}

/** The reports of all gateways that keep archives, as one. Nothing when no such gateway runs. */
export async function askArchives({ nc }: Streams, request: ArchiveRequest): Promise<ArchiveReport | undefined> {
  const { listeners, reports } = await askAll<ArchiveReport>(nc, SUBJECT, request, WORK_MS);
  if (listeners === 0) return undefined;
  const silence = reports.length < listeners ? ["A gateway that keeps archives did not finish with them."] : [];
  return {
    found: [...new Set(reports.flatMap(({ found }) => found))],
    failures: [...new Set(reports.flatMap(({ failures }) => failures)), ...silence],
  };
}

export const NO_ARCHIVE_GATEWAY = "Archives may still hold the data, and no gateway with --archive is running.";
