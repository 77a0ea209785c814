import type { z } from "zod";
import { statementLine } from "../../../../audit/lines.js";
import { PartWriter } from "../../../../audit/part.js";
import { statedFilter } from "../../../../audit/selection.js";
import { isCheckpoint, leavesOf } from "../../../../audit/signer.js";
import type { StreamMessage } from "../../../../bus/connection/streams.js";
import { chainOfSubject } from "../../../../bus/log/event-log.js";
import type { ExportRequest, Opening } from "../../../../contracts/audit/audit.js";
import { CHECKPOINT_CHAIN } from "../../../../contracts/events/commit.js";
import { Checkpoint } from "../../../../contracts/events/signed-events.js";
import type { AuditParts } from "../record/audit-parts.js";
import { messagesOf, readable } from "../record/readable-commits.js";
import { ExportFilter } from "./export-filter.js";

/** A part ends at either bound, so that each request is short and other work gets its turn. */
const PART_BYTES = 1024 * 1024;
const PART_MS = 2000;

type ExportPartRequest = z.infer<typeof ExportRequest> & { asOf?: number; after: number };

/**
 * The lines of one part. The last part ends with a fresh checkpoint, and not at a place fixed beforehand:
 * a run that is removed meanwhile then has its stub in the export.
 */
export async function exportPart(
  { events, checkpointer, index }: AuditParts,
  request: ExportPartRequest,
): Promise<string[]> {
  const { redacted, linked, after, asOf = await events.lastSeq(">"), ...filter } = request;
  const opening: Opening = { format: 1, asOf, redacted, filter: statedFilter(filter, redacted) };
  if (opening.filter && index.cursor < asOf) await index.current();
  const selection = opening.filter && new ExportFilter(events, index, filter, asOf, after);
  const part = new PartWriter(checkpointer.source, opening, after);
  const endAt = Date.now() + PART_MS;
  let reached = after;
  let bytes = 0;

  const messages = (): AsyncGenerator<StreamMessage> =>
    selection?.messages(reached) ?? messagesOf(events, ">", reached);
  const take = async (message: StreamMessage): Promise<void> => {
    const commit = await (selection ? selection.pick(message) : readable(events, message));
    const first = commit?.events[0];
    if (!commit || !first) return;
    const shown = isCheckpoint(first) ? await selection?.placesAmong(leavesOf(first)) : undefined;
    if (shown?.size === 0 && !linked) return;
    const added = part.add(commit, shown && (([seq]) => shown.has(seq)));
    bytes += shown ? 0 : added;
  };
  const finish = async (last: boolean): Promise<string[]> => {
    const issuer = await checkpointer.issuer();
    const head = after === 0 ? [statementLine(issuer, "export.opened", opening)] : [];
    return [...head, ...part.seal(issuer, reached, last)];
  };

  for await (const message of messages()) {
    await take(message);
    reached = message.seq;
    if (bytes > PART_BYTES || Date.now() > endAt) return finish(false);
  }
  const closing = await checkpointer.checkpoint();
  const { through } = Checkpoint.parse(closing.event.data);
  for await (const message of messages()) {
    if (message.seq > closing.seq) break;
    if (message.seq <= through || chainOfSubject(message.subject) === CHECKPOINT_CHAIN) await take(message);
  }
  reached = Math.max(reached, closing.seq);
  return finish(true);
}
