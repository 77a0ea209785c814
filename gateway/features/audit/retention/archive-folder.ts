import { randomUUID } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import { statementLine } from "../../../../audit/lines.js";
import { PartWriter } from "../../../../audit/part.js";
import { isCheckpoint, leavesOf } from "../../../../audit/signer.js";
import { Verifier } from "../../../../audit/verify/verifier.js";
import { KeyedMutex } from "../../../../bus/connection/keyed-mutex.js";
import type { EventLog } from "../../../../bus/log/event-log.js";
import type { Opening } from "../../../../contracts/audit/audit.js";
import { codedError } from "../../../../contracts/errors/errors.js";
import { CHECKPOINT_CHAIN, type Commit } from "../../../../contracts/events/commit.js";
import { Checkpoint } from "../../../../contracts/events/signed-events.js";
import { blobsIn } from "../../../../contracts/values/json.js";
import { filesIn } from "../../../projections/traces.js";
import { definitionLine, documentLine, unlessGone } from "../export/attachments.js";
import type { AuditParts } from "../record/audit-parts.js";
import { commitsOf } from "../record/readable-commits.js";

/** Survives a power cut, since the stream's copy is deleted next. */
async function writeDurably(
  dir: string,
  name: string,
  content: string | Uint8Array,
  check?: (draft: string) => Promise<void>,
): Promise<void> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const draft = join(dir, `${name}.${randomUUID()}.tmp`);
  await writeFile(draft, content, { mode: 0o600, flush: true });
  await check?.(draft).catch(async (error: unknown) => {
    await rm(draft);
    throw error;
  });
  await rename(draft, join(dir, name));
  if (process.platform === "win32") return;
  const folder = await open(dir, "r");
  await folder.sync().finally(() => folder.close());
}

async function checkpointsOver(events: EventLog, seqs: number[]): Promise<Commit[]> {
  const wanted = new Set(seqs);
  const found: Commit[] = [];
  for await (const commit of commitsOf(events, CHECKPOINT_CHAIN, seqs[0])) {
    const [event] = commit.events;
    if (!event || !isCheckpoint(event)) continue;
    if (leavesOf(event).some(([seq]) => wanted.has(seq))) found.push(commit);
    if (Checkpoint.parse(event.data).through >= (seqs.at(-1) ?? 0)) break;
  }
  return found;
}

/** Of a gateway that keeps archives. */
export interface RetentionParts extends AuditParts {
  folder: ArchiveFolder;
  log: Logger;
  closing: AbortSignal;
}

/** Where retention keeps the runs that it removes, as exports that verify. */
export class ArchiveFolder {
  /** Retention and erasure both write here, one at a time. */
  readonly mutex = new KeyedMutex();

  constructor(
    readonly dir: string,
    private readonly parts: AuditParts,
  ) {}

  async verify(path: string): Promise<void> {
    const { keys } = await this.parts.checkpointer.keys();
    const verifier = new Verifier({ keys });
    for (const line of (await readFile(path, "utf8")).split("\n")) verifier.add(line);
    const [finding] = verifier.finish().findings;
    if (!finding) return;
    const message = `An archive did not verify, so its runs stay. ${finding.message} Run \`bureau audit verify\`.`;
    throw codedError("ARCHIVE_UNVERIFIED", message);
  }

  async writeExport(name: string, commits: Commit[]): Promise<void> {
    await writeDurably(this.dir, name, `${(await this.exportOf(commits)).join("\n")}\n`, (draft) => this.verify(draft));
  }

  async dropFilesBeyond(name: string, kept: Set<string>): Promise<void> {
    const filesDir = join(this.dir, `${name}.files`);
    for (const file of await readdir(filesDir).catch(() => []))
      if (!kept.has(file)) await rm(join(filesDir, file), { force: true });
  }

  /** Writes `NAME`, and beside it `NAME.files/` with the files that the runs name. Throws unless the export verifies. */
  async write(name: string, commits: Commit[]): Promise<void> {
    const { catalog, events } = this.parts;
    await this.writeExport(name, commits);
    await catalog.refresh();
    // A document's files stay in the store, and its unmasked original must not leave it.
    const ofDocuments = blobsIn([...catalog.entries.values()]);
    const files = new Set([...filesIn(commits)].filter((file) => !ofDocuments.has(file)));
    const filesDir = join(this.dir, `${name}.files`);
    for (const file of files) {
      const bytes = await unlessGone(events.blobs.get(file));
      if (bytes) await writeDurably(filesDir, file, bytes);
    }
    await this.dropFilesBeyond(name, files);
  }

  async remove(name: string): Promise<void> {
    for (const each of [name, `${name}.files`]) await rm(join(this.dir, each), { recursive: true, force: true });
  }

  /** The same form as `audit export --run`, without a pass over every checkpoint. */
  private async exportOf(commits: Commit[]): Promise<string[]> {
    const { checkpointer, events } = this.parts;
    const bySeq = (first: Commit, second: Commit): number => first.seq - second.seq;
    const seqs = commits.toSorted(bySeq).map(({ seq }) => seq);
    const runs = new Set(commits.map(({ chain }) => chain));
    const { seq: asOf } = await checkpointer.checkpoint();
    const issuer = await checkpointer.issuer();
    const opening: Opening = { format: 1, asOf, redacted: false, filter: { run: [...runs] } };
    const part = new PartWriter(checkpointer.source, opening, 0);
    const signatures = [...(await checkpointsOver(events, seqs)), ...(await checkpointer.rotations())];
    for (const commit of [...commits, ...signatures].sort(bySeq)) part.add(commit, ([, chain]) => runs.has(chain));
    const head = [statementLine(issuer, "export.opened", opening)];
    for (const hash of part.definitions) head.push(await definitionLine(this.parts, hash));
    for (const version of part.documents) head.push(await documentLine(this.parts, version));
    return [...head, ...part.seal(issuer, asOf, true)];
  }
}
