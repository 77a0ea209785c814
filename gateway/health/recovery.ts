import { join } from "node:path";
import { whenAvailable } from "../../bus/connection/requester.js";
import type { Streams } from "../../bus/connection/streams.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { isRunChain } from "../../contracts/events/commit.js";
import type { Recovery } from "../../contracts/events/control-events.js";
import { streams } from "../../contracts/runtime/subjects.js";
import type { ControlState } from "../../engine/control.js";
import type { ControlLog } from "../control/control-log.js";
import { removeIndex } from "../projections/database.js";
import { RunIndex } from "../projections/run-list.js";
import { type Bookmark, BookmarkFile, holdsBookmark, sharedBookmark } from "./bookmarks.js";
import { LogWatch } from "./log-watch.js";

const PAGE = 200;

interface Sources {
  bus: Streams;
  log: EventLog;
  control: ControlLog;
}

/** Puts everything accepted so far in doubt, unless the record already says all that this would. */
export async function recordRecovery(
  bus: Pick<Streams, "manager">,
  control: ControlLog,
  recovery: Omit<Recovery, "until">,
  isKnown = (_state: ControlState): boolean => false,
): Promise<void> {
  const { ts } = await whenAvailable(bus.manager.streams.info(streams.events));
  await control.change((state) => {
    const until = Math.max(Date.parse(ts ?? ""), (state.recovery?.until ?? 0) + 1);
    return isKnown(state) ? [] : [{ type: "log.recovered", data: { ...recovery, until } }];
  });
}

/** Runs start in the log's order, so those that are gone are the index's newest. */
async function vanishedRuns(log: EventLog, index: RunIndex, missing: Bookmark[]): Promise<string[]> {
  const vanished = new Set<string>();
  const noteIfGone = async (runId: string): Promise<unknown> => (await log.lastSeq(runId)) === 0 && vanished.add(runId);
  for (let skipped = 0; vanished.size === skipped; skipped += PAGE)
    await Promise.all(index.newestRuns(PAGE, skipped).map(noteIfGone));
  for (const { chain } of missing) if (isRunChain(chain)) await noteIfGone(chain);
  return [...vanished];
}

async function missingOf(bus: Streams, bookmarks: Bookmark[]): Promise<Bookmark[]> {
  const held = await Promise.all(bookmarks.map((bookmark) => holdsBookmark(bus, bookmark)));
  return bookmarks.filter((_, n) => !held[n]);
}

/** After a restore a bookmark is merely out of date. So it is after another gateway's report, unless that missed a run. */
async function reportLoss({ bus, log, control }: Sources, index: RunIndex, missing: Bookmark[]): Promise<void> {
  const vanished = await vanishedRuns(log, index, missing);
  const isKnown = ({ recovery, vanished: known }: ControlState): boolean =>
    recovery !== undefined &&
    missing.every(({ at }) => at < recovery.until) &&
    (recovery.cause !== "lost_tail" || vanished.every((runId) => known.has(runId)));
  await control.refresh();
  await recordRecovery(bus, control, { by: "gateway", cause: "lost_tail", vanished }, isKnown);
}

export interface Memory {
  index: RunIndex;
  watch: LogWatch;
}

/**
 * Opens what a gateway remembers of the log, once the log has proved to hold it. Otherwise the gateway forgets all,
 * after putting the loss on the record. `control` and `log` are for that alone, since no team is in force yet.
 */
export async function recall(sources: Sources, dir: string, origin: string): Promise<Memory> {
  const { bus } = sources;
  const indexFile = join(dir, "index.db");
  const file = new BookmarkFile(join(dir, "furthest.json"), origin);
  const index = new RunIndex(indexFile, origin);
  try {
    const shared = await sharedBookmark(bus);
    const own = [file.found, index.bookmark].filter((each) => each !== undefined).sort((a, b) => b.seq - a.seq);
    const missing = await missingOf(bus, shared ? [...own, shared] : own);
    if (missing.length > 0) await reportLoss(sources, index, missing);
    if (!own.some((each) => missing.includes(each))) return { index, watch: new LogWatch(bus, file, own[0]) };
  } catch (error) {
    index.close();
    file.close();
    throw error;
  }
  index.close();
  removeIndex(indexFile);
  file.write(undefined);
  return { index: new RunIndex(indexFile, origin), watch: new LogWatch(bus, file, undefined) };
}
