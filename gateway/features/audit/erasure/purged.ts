import semver from "semver";
import type { EventLog } from "../../../../bus/log/event-log.js";
import { controlEventsOf, stubIn } from "../../../../contracts/events/codec.js";
import { CONTROL_CHAIN } from "../../../../contracts/events/commit.js";
import { commitsOf } from "../record/readable-commits.js";

/** Earlier servers copy a stream's blocks into a snapshot as they are. This one copies only its messages. */
const REWRITES_FROM = "2.15.0";

export const STILL_PURGED = `Bureau 0.1.0 archived runs of this or an earlier erasure without overwriting them, so the event stream's blocks may hold their bytes. Back up and restore with nats-server ${REWRITES_FROM} or later, which writes the blocks anew. Then move the archives over, which no backup holds, and delete the old broker's files.`;

/** The place in the log before which every block has been written anew. */
async function rewrittenThrough(log: EventLog): Promise<number> {
  if (semver.lt(log.streams.nc.info?.version ?? "0.0.0", REWRITES_FROM)) return 0;
  let through = 0;
  for await (const commit of commitsOf(log, CONTROL_CHAIN))
    if (controlEventsOf(commit).some(({ type, data }) => type === "log.recovered" && data.cause === "restore"))
      through = commit.seq;
  return through;
}

/** Whether one of these archived and erased runs was only purged. No request reaches such bytes. */
export async function areStillInBlocks(log: EventLog, runIds: string[]): Promise<boolean> {
  const through = runIds.length > 0 ? await rewrittenThrough(log) : 0;
  for (const runId of runIds) {
    const stub = stubIn(await log.last(runId));
    // The last of its places is that of retention's stub.
    if (stub && !stub.overwritten && (stub.seqs.at(-1) ?? 0) > through) return true;
  }
  return false;
}
