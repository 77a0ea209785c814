import { join } from "node:path";
import type { EventLog } from "../../bus/event-log.js";
import { whenAvailable } from "../../bus/requester.js";
import type { Streams } from "../../bus/streams.js";
import { isRunChain, type Recovery } from "../../contracts/events.js";
import { streams } from "../../contracts/subjects.js";
import type { ControlLog } from "../control-log.js";
import { RunIndex } from "../index/run-index.js";
import { removeIndex } from "../index/schema.js";
import { type Bookmark, BookmarkFile, holdsBookmark } from "./bookmarks.js";
import { LogWatch } from "./log-watch.js";

const PAGE = 200;

/** Puts everything accepted so far in doubt, unless a recovery since `knownSince` has done so. */
export async function recordRecovery(
  bus: Pick<Streams, "manager">,
  control: ControlLog,
  recovery: Omit<Recovery, "until">,
  knownSince = Number.POSITIVE_INFINITY,
): Promise<void> {
  const { ts } = await whenAvailable(bus.manager.streams.info(streams.events));
  await control.change((state) => {
    const earlier = state.recovery?.until ?? 0;
    const until = Math.max(Date.parse(ts ?? ""), earlier + 1);
    return earlier > knownSince ? [] : [{ type: "log.recovered", data: { ...recovery, until } }];
  });
}

/** Runs start in the log's order, so those that are gone are the index's newest. */
async function vanishedRuns(log: EventLog, index: RunIndex, { chain }: Bookmark): Promise<string[]> {
  const vanished = new Set<string>();
  const noteIfGone = async (runId: string): Promise<unknown> => (await log.lastSeq(runId)) === 0 && vanished.add(runId);
  for (let skipped = 0; vanished.size === skipped; skipped += PAGE)
    await Promise.all(index.newestRuns(PAGE, skipped).map(noteIfGone));
  if (isRunChain(chain)) await noteIfGone(chain);
  return [...vanished];
}

export interface Memory {
  index: RunIndex;
  watch: LogWatch;
}

/**
 * Opens what a gateway remembers of the log, once the log has proved to hold it. Otherwise the gateway forgets all,
 * after putting the loss on the record. `control` and `log` are for that alone, since no team is in force yet.
 */
export async function recall(
  { bus, log, control }: { bus: Streams; log: EventLog; control: ControlLog },
  dir: string,
  origin: string,
): Promise<Memory> {
  const indexFile = join(dir, "index.db");
  const file = new BookmarkFile(join(dir, "furthest.json"), origin);
  const index = new RunIndex(indexFile, origin);
  try {
    const bookmarks = [file.found, index.bookmark].filter((each) => each !== undefined).sort((a, b) => b.seq - a.seq);
    const held = await Promise.all(bookmarks.map((bookmark) => holdsBookmark(bus, bookmark)));
    const missing = bookmarks[held.indexOf(false)];
    if (!missing) return { index, watch: new LogWatch(bus, file, bookmarks[0]) };
    await control.refresh();
    // After a restore, or another gateway's recovery, this memory is merely out of date.
    if ((control.state.recovery?.until ?? 0) <= missing.at) {
      const vanished = await vanishedRuns(log, index, missing);
      await recordRecovery(bus, control, { by: "gateway", cause: "lost_tail", vanished }, missing.at);
    }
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
