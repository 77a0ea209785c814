import { hasValidSignature } from "../../../../audit/signer.js";
import type { StreamMessage } from "../../../../bus/connection/streams.js";
import type { CommitBody } from "../../../../contracts/events/codec.js";
import type { Commit } from "../../../../contracts/events/commit.js";
import type { Stub } from "../../../../contracts/events/signed-events.js";
import { streams, subjects } from "../../../../contracts/runtime/subjects.js";
import { blobsIn } from "../../../../contracts/values/json.js";
import { scrubIndex } from "../../../projections/audit-index.js";
import { awaitIndex } from "../../../projections/feed.js";
import { filesIn } from "../../../projections/traces.js";
import type { Services } from "../../../services.js";
import { deployedTeams } from "../export/attachments.js";
import { messagesOf, parsed, readable } from "../record/readable-commits.js";
import { stubIn } from "../record/stubs.js";
import { ownersOf, shred, shredFile } from "./shred.js";

/** A run that has its stub, with the decisions that are still in the stream before it. */
interface Remains {
  runId: string;
  stub: Stub;
  /** The message that holds the stub. */
  last: Commit;
  entries: Commit[];
  /** The objects that hold its large decisions. */
  large: string[];
}

function runOfOwner(owner: string): string | undefined {
  return /^(?:task|decision)-([0-9a-f]{32})/.exec(owner)?.[1];
}

async function remainsOf(services: Services, runId: string): Promise<Remains | undefined> {
  const messages: StreamMessage[] = [];
  for await (const message of messagesOf(services, runId, 0)) messages.push(message);
  const decoded = await Promise.all(messages.map((message) => readable(services, message)));
  const last = decoded.pop();
  const stub = stubIn(last);
  if (!last?.events[0] || !stub || decoded.length === 0) return undefined;
  const isGenuine = hasValidSignature(last.events[0]) && (await services.checkpointer.keys()).keys.includes(stub.key);
  const large = messages.slice(0, -1).flatMap((message) => parsed<CommitBody>(message).blob ?? []);
  return isGenuine ? { runId, stub, last, entries: decoded.flatMap((entry) => entry ?? []), large } : undefined;
}

/** A file stays while another run, a document or a team needs it. */
async function dropFiles(services: Services, remains: Remains[]): Promise<void> {
  const { index, catalog } = services;
  const files = filesIn(remains.flatMap(({ entries }) => entries));
  const erased = new Set(remains.flatMap(({ runId, stub }) => (stub.reason === "erasure" ? runId : [])));
  const decisions = new Set(remains.flatMap(({ large }) => large));
  // A task may have written a file that no event names, and so may a large decision that lost its race.
  for (const { file, owner } of erased.size > 0 ? await ownersOf(services, "*") : [])
    if (erased.has(runOfOwner(owner) ?? "") && !decisions.has(file)) files.add(file);
  if (files.size === 0) return;
  await catalog.refresh();
  const needed = blobsIn([...catalog.entries.values()], await deployedTeams(services));
  const exists = (sql: string, value: string | undefined): boolean => index.select(sql, [value ?? ""]).length > 0;
  for (const file of files) {
    // A refused request can name any hash, and what nobody brought is the gateway's own.
    const owners = needed.has(file) ? [] : await ownersOf(services, file);
    const isInUse =
      exists("SELECT 1 FROM traces WHERE trace = ? LIMIT 1", file) ||
      owners.some(({ owner }) => exists("SELECT 1 FROM runs WHERE id = ?", runOfOwner(owner)));
    if (owners.length > 0 && !isInUse) await shredFile(services, file);
  }
}

/** A purge is far cheaper than overwriting, but leaves bytes that no later request can reach. */
async function dropDecisions(services: Services, { runId, stub, last, large }: Remains): Promise<void> {
  const subject = subjects.event(runId);
  for (const blob of large) await shredFile(services, blob);
  if (stub.reason === "erasure" || stub.overwritten) await shred(services, streams.events, subject, last.seq - 1);
  else await services.streams.manager.streams.purge(streams.events, { filter: subject, seq: last.seq });
}

/** Deletes what stubs stand for. The decisions go last, since they name the rest, so it can be repeated after a crash. */
export async function sweep(services: Services, runIds: string[]): Promise<void> {
  if (runIds.length === 0) return;
  await awaitIndex(services);
  const remains: Remains[] = [];
  for (const runId of runIds) remains.push(...[(await remainsOf(services, runId)) ?? []].flat());
  await dropFiles(services, remains);
  for (const each of remains) await dropDecisions(services, each);
  for (const runId of runIds) services.index.write([["UPDATE removed SET sweep_at = NULL WHERE id = ?", [runId]]]);
  scrubIndex(services.index);
}

/** Finishes what another gateway, or this one before a crash, may have left. */
export function sweepLeftovers(services: Services): Promise<void> {
  const due = services.index.select<{ id: string }>("SELECT id FROM removed WHERE sweep_at <= ? LIMIT 100", [
    Date.now(),
  ]);
  return sweep(
    services,
    due.map(({ id }) => id),
  );
}
