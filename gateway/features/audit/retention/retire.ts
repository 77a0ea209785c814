import { randomUUID } from "node:crypto";
import { hasCode } from "../../../../contracts/errors/errors.js";
import type { Commit } from "../../../../contracts/events/commit.js";
import { isSettled } from "../../../../engine/run/due-times.js";
import { ifAny } from "../../../../engine/run/leftovers.js";
import { labelsOf, type Run } from "../../../../engine/run/run.js";
import { answerTraces, tracesOf } from "../../../projections/traces.js";
import { chainOf, eventsIn } from "../record/readable-commits.js";
import { appendStub, doneRun, summaryOf } from "../record/stubs.js";
import type { RetentionParts } from "./archive-folder.js";
import { sweep } from "./sweep.js";

/** An archive is made and verified in memory, between other work. */
const RUNS_MAX = 100;
const BYTES_MAX = 4 * 1024 * 1024;

interface OldRun {
  run: Run;
  commits: Commit[];
}

async function archive(parts: RetentionParts, batch: OldRun[]): Promise<void> {
  const day = new Date(batch[0]?.run.startedAt ?? 0).toISOString().slice(0, 10);
  const name = `${day}-${randomUUID()}.jsonl`;
  const commitsOf = (runs: OldRun[]): Commit[] => runs.flatMap(({ commits }) => commits);
  await parts.folder.write(name, commitsOf(batch));
  const { signer } = await parts.checkpointer.issuer();
  const stubbed: OldRun[] = [];
  for (const old of batch) {
    const { run, commits } = old;
    const { key, labels } = run.request;
    const added = ifAny([...run.labels]);
    // An erasure finds a run by its labels, or by what it shares with a document or another run.
    const overwritten = Object.keys(labelsOf(run)).length > 0 || commits.some((commit) => tracesOf(commit).size > 0);
    const stub = {
      ...summaryOf(run, commits),
      reason: "retention",
      by: "retention",
      archive: name,
      overwritten,
    } as const;
    const traces = [...new Set(eventsIn(commits).flatMap(answerTraces))];
    // Another gateway is most likely at the same runs, so the first conflict leaves the rest to it.
    if (!(await appendStub(parts.events, signer, commits.at(-1) as Commit, stub, { key, labels, added, traces })))
      break;
    stubbed.push(old);
  }
  // A copy that no stub names would escape a later erasure.
  if (stubbed.length === 0) await parts.folder.remove(name);
  else if (stubbed.length < batch.length) await parts.folder.write(name, commitsOf(stubbed));
  await sweep(
    parts,
    stubbed.map(({ run }) => run.id),
  );
  if (stubbed.length > 0) parts.log.info({ archive: name, runs: stubbed.length }, "Old runs are archived");
}

/** Archives and removes every settled run whose last event is older than `cutoff`. */
export async function retire(parts: RetentionParts, cutoff: number): Promise<void> {
  const { index, folder, closing, log } = parts;
  let batch: OldRun[] = [];
  let bytes = 0;
  const flush = async (): Promise<void> => {
    try {
      if (batch.length > 0) await folder.mutex.run(folder.dir, () => archive(parts, batch));
    } catch (error) {
      if (!hasCode(error, "ARCHIVE_UNVERIFIED")) throw error;
      log.warn({ reason: error.message }, "Retention passes over some runs");
    }
    batch = [];
    bytes = 0;
  };
  for (let after = 0; !closing.aborted; ) {
    // Runs start in the stream's order, so the first that is too young ends the search.
    const row = index.nextFinished(after);
    if (!row || row.startedAt >= cutoff) return flush();
    after = row.seq;
    const commits = await chainOf(parts.events, row.id);
    const run = (commits.at(-1)?.events[0]?.at ?? cutoff) < cutoff && doneRun(row.id, commits);
    if (!run || !isSettled(run)) continue;
    bytes += commits.reduce((sum, commit) => sum + commit.bytes, 0);
    if (batch.push({ run, commits }) === RUNS_MAX || bytes > BYTES_MAX) await flush();
  }
}
