import { hasValidSignature } from "../../../../audit/signer.js";
import type { CatalogStore } from "../../../../bus/blobs/catalog-store.js";
import type { StreamMessage } from "../../../../bus/connection/streams.js";
import { ownersOf, shred, shredFile } from "../../../../bus/erasure/shred.js";
import { bodyOf, type EventLog } from "../../../../bus/log/event-log.js";
import { stubIn } from "../../../../contracts/events/codec.js";
import type { Commit } from "../../../../contracts/events/commit.js";
import type { Stub } from "../../../../contracts/events/signed-events.js";
import { streams, subjects } from "../../../../contracts/runtime/subjects.js";
import { blobsIn } from "../../../../contracts/values/json.js";
import type { AuditIndex } from "../../../projections/audit-index.js";
import { filesIn } from "../../../projections/traces.js";
import type { Checkpointer } from "../record/checkpointer.js";
import { deployedTeams, messagesOf, readable } from "../record/readable-commits.js";

/** A run that has its stub, with the decisions that are still in the stream before it. */
interface Remains {
  runId: string;
  stub: Stub;
  /** The message that holds the stub. */
  last: Commit;
  commits: Commit[];
  /** The objects that hold its large decisions. */
  large: string[];
}

function runOfOwner(owner: string): string | undefined {
  return /^(?:task|decision)-([0-9a-f]{32})/.exec(owner)?.[1];
}

/** Deletes what a removed run has left behind. */
export class Sweeper {
  constructor(
    private readonly events: EventLog,
    private readonly checkpointer: Checkpointer,
    private readonly index: AuditIndex,
    private readonly catalog: CatalogStore,
  ) {}

  /** Deletes what stubs stand for. The decisions go last, since they name the rest, so it can be repeated after a crash. */
  async sweep(runIds: string[]): Promise<void> {
    if (runIds.length === 0) return;
    await this.index.current();
    const remains: Remains[] = [];
    for (const runId of runIds) remains.push(...[(await this.remainsOf(runId)) ?? []].flat());
    await this.dropFiles(remains);
    for (const each of remains) await this.dropDecisions(each);
    for (const runId of runIds) this.index.noteSwept(runId);
    this.index.scrub();
  }

  /** Finishes what another gateway, or this one before a crash, may have left. */
  sweepLeftovers(): Promise<void> {
    return this.sweep(this.index.unswept(Date.now()));
  }

  private async remainsOf(runId: string): Promise<Remains | undefined> {
    const messages: StreamMessage[] = [];
    for await (const message of messagesOf(this.events, runId, 0)) messages.push(message);
    const decoded = await Promise.all(messages.map((message) => readable(this.events, message)));
    const last = decoded.pop();
    const stub = stubIn(last);
    if (!last?.events[0] || !stub || decoded.length === 0) return undefined;
    const isGenuine = hasValidSignature(last.events[0]) && (await this.checkpointer.keys()).keys.includes(stub.key);
    const large = messages.slice(0, -1).flatMap((message) => bodyOf(message).blob ?? []);
    return isGenuine ? { runId, stub, last, commits: decoded.flatMap((commit) => commit ?? []), large } : undefined;
  }

  /** A file stays while another run, a document or a team needs it. */
  private async dropFiles(remains: Remains[]): Promise<void> {
    const { index, catalog } = this;
    const files = filesIn(remains.flatMap(({ commits }) => commits));
    const erased = new Set(remains.flatMap(({ runId, stub }) => (stub.reason === "erasure" ? runId : [])));
    const decisions = new Set(remains.flatMap(({ large }) => large));
    // A task may have written a file that no event names, and so may a large decision that lost its race.
    for (const { file, owner } of erased.size > 0 ? await ownersOf(this.events, "*") : [])
      if (erased.has(runOfOwner(owner) ?? "") && !decisions.has(file)) files.add(file);
    if (files.size === 0) return;
    await catalog.refresh();
    const needed = blobsIn([...catalog.entries.values()], await deployedTeams(this.events));
    for (const file of files) {
      // A refused request can name any hash, and what nobody brought is the gateway's own.
      const owners = needed.has(file) ? [] : await ownersOf(this.events, file);
      const isInUse = index.hasTrace(file) || owners.some(({ owner }) => index.hasRun(runOfOwner(owner)));
      if (owners.length > 0 && !isInUse) await shredFile(this.events, file);
    }
  }

  /** A purge is far cheaper than overwriting, but leaves bytes that no later request can reach. */
  private async dropDecisions({ runId, stub, last, large }: Remains): Promise<void> {
    const subject = subjects.event(runId);
    for (const blob of large) await shredFile(this.events, blob);
    if (stub.reason === "erasure" || stub.overwritten)
      await shred(this.events.streams, streams.events, subject, last.seq - 1);
    else await this.events.streams.manager.streams.purge(streams.events, { filter: subject, seq: last.seq });
  }
}
