import type { Streams } from "../../bus/connection/streams.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { isRunChain } from "../../contracts/events/commit.js";
import type { ControlState } from "../../engine/control.js";
import type { ControlLog } from "../control/control-log.js";
import { type Bookmark, type BookmarkFile, holdsBookmark, sharedBookmark } from "../health/bookmarks.js";
import { LogWatch } from "../health/log-watch.js";
import { recordRecovery } from "../health/recovery.js";
import { removeDatabase } from "./projection.js";
import type { Projections } from "./projections.js";
import type { RunList } from "./run-list.js";

const PAGE = 200;

interface Sources {
  bus: Streams;
  log: EventLog;
  control: ControlLog;
}

/** Runs start in the log's order, so those that are gone are the list's newest. */
async function vanishedRuns(log: EventLog, runs: RunList, missing: Bookmark[]): Promise<string[]> {
  const vanished = new Set<string>();
  const noteIfGone = async (runId: string): Promise<unknown> => (await log.lastSeq(runId)) === 0 && vanished.add(runId);
  for (let skipped = 0; vanished.size === skipped; skipped += PAGE)
    await Promise.all(runs.newest(PAGE, skipped).map(noteIfGone));
  for (const { chain } of missing) if (isRunChain(chain)) await noteIfGone(chain);
  return [...vanished];
}

async function missingOf(bus: Streams, bookmarks: Bookmark[]): Promise<Bookmark[]> {
  const held = await Promise.all(bookmarks.map((bookmark) => holdsBookmark(bus, bookmark)));
  return bookmarks.filter((_, n) => !held[n]);
}

/** After a restore a bookmark is merely out of date. So it is after another gateway's report, unless that missed a run. */
async function reportLoss({ bus, log, control }: Sources, runs: RunList, missing: Bookmark[]): Promise<void> {
  const vanished = await vanishedRuns(log, runs, missing);
  const isKnown = ({ recovery, vanished: known }: ControlState): boolean =>
    recovery !== undefined &&
    missing.every(({ at }) => at < recovery.until) &&
    (recovery.cause !== "lost_tail" || vanished.every((runId) => known.has(runId)));
  await control.refresh();
  await recordRecovery(bus, control, { by: "gateway", cause: "lost_tail", vanished }, isKnown);
}

/**
 * Opens what a gateway remembers of the log, once the log has proved to hold it. Otherwise the gateway forgets all,
 * after putting the loss on the record. `control` and `log` are for that alone, since no team is in force yet.
 */
export async function recall(
  sources: Sources,
  file: BookmarkFile,
  open: () => Projections,
): Promise<{ projections: Projections; watch: LogWatch }> {
  const { bus } = sources;
  const projections = open();
  try {
    const shared = await sharedBookmark(bus);
    const own = [file.found, ...projections.all.map(({ bookmark }) => bookmark)]
      .filter((each) => each !== undefined)
      .sort((a, b) => b.seq - a.seq);
    const missing = await missingOf(bus, shared ? [...own, shared] : own);
    if (missing.length > 0) await reportLoss(sources, projections.runs, missing);
    if (!own.some((each) => missing.includes(each))) return { projections, watch: new LogWatch(bus, file, own[0]) };
  } catch (error) {
    projections.each("close");
    file.close();
    throw error;
  }
  projections.each("close");
  for (const projection of projections.all) removeDatabase(projection.file);
  file.write(undefined);
  return { projections: open(), watch: new LogWatch(bus, file, undefined) };
}
