import { randomUUID } from "node:crypto";
import { type FileHandle, mkdir, open, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { statementLine } from "../../../../audit/lines.js";
import { PartWriter } from "../../../../audit/part.js";
import { isCheckpoint, leavesOf } from "../../../../audit/signer.js";
import { Verifier } from "../../../../audit/verify/verifier.js";
import { KeyedMutex } from "../../../../bus/connection/keyed-mutex.js";
import type { Opening } from "../../../../contracts/audit/audit.js";
import { codedError } from "../../../../contracts/errors/errors.js";
import { CHECKPOINT_CHAIN, type Commit } from "../../../../contracts/events/commit.js";
import type { Checkpoint } from "../../../../contracts/events/signed-events.js";
import { blobsIn } from "../../../../contracts/values/json.js";
import { filesIn } from "../../../projections/traces.js";
import type { Services } from "../../../services.js";
import { definitionLine, documentLine, unlessGone } from "../export/attachments.js";
import { entriesOf } from "../record/readable-commits.js";

/** Retention and erasure both write archives, so they take turns by folder. */
export const archiveTurns = new KeyedMutex();

/** Survives a power cut, since the stream's copy is deleted next. */
async function writeDurably(
  dir: string,
  name: string,
  content: string | Uint8Array,
  check?: (draft: string) => Promise<void>,
): Promise<void> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const draft = join(dir, `${name}.${randomUUID()}.tmp`);
  await synced(draft, "w", (file) => file.writeFile(content));
  await check?.(draft).catch(async (error: unknown) => {
    await rm(draft);
    throw error;
  });
  await rename(draft, join(dir, name));
  if (process.platform !== "win32") await synced(dir, "r", async () => {});
}

async function synced(path: string, flags: string, use: (file: FileHandle) => Promise<void>): Promise<void> {
  const file = await open(path, flags, 0o600);
  try {
    await use(file);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function checkpointsOver(services: Services, seqs: number[]): Promise<Commit[]> {
  const wanted = new Set(seqs);
  const found: Commit[] = [];
  for await (const entry of entriesOf(services, CHECKPOINT_CHAIN, seqs[0])) {
    const [event] = entry.events;
    if (!event || !isCheckpoint(event)) continue;
    if (leavesOf(event).some(([seq]) => wanted.has(seq))) found.push(entry);
    if ((event.data as Checkpoint).through >= (seqs.at(-1) ?? 0)) break;
  }
  return found;
}

/** The same form as `audit export --run`, without a pass over every checkpoint. */
async function exportOf(services: Services, entries: Commit[]): Promise<string[]> {
  const { checkpointer } = services;
  const bySeq = (first: Commit, second: Commit): number => first.seq - second.seq;
  const seqs = entries.toSorted(bySeq).map(({ seq }) => seq);
  const runs = new Set(entries.map(({ chain }) => chain));
  const { seq: asOf } = await checkpointer.checkpoint();
  const issuer = await checkpointer.issuer();
  const opening: Opening = { format: 1, asOf, redacted: false, filter: { run: [...runs] } };
  const part = new PartWriter(checkpointer.source, opening, 0);
  for (const entry of [
    ...entries,
    ...(await checkpointsOver(services, seqs)),
    ...(await checkpointer.rotations()),
  ].sort(bySeq))
    part.add(entry, ([, chain]) => runs.has(chain));
  const head = [statementLine(issuer, "export.opened", opening)];
  for (const hash of part.definitions) head.push(await definitionLine(services, hash));
  for (const version of part.documents) head.push(await documentLine(services, version));
  return [...head, ...part.seal(issuer, asOf, true)];
}

export async function verifyFile(path: string, keys: string[]): Promise<void> {
  const verifier = new Verifier({ keys });
  for (const line of (await readFile(path, "utf8")).split("\n")) verifier.add(line);
  const [finding] = verifier.finish().findings;
  if (!finding) return;
  const message = `An archive did not verify, so its runs stay. ${finding.message} Run \`bureau audit verify\`.`;
  throw codedError("ARCHIVE_UNVERIFIED", message);
}

export async function writeExport(services: Services, dir: string, name: string, entries: Commit[]): Promise<void> {
  const { keys } = await services.checkpointer.keys();
  await writeDurably(dir, name, `${(await exportOf(services, entries)).join("\n")}\n`, (draft) =>
    verifyFile(draft, keys),
  );
}

export async function dropFilesBeyond(dir: string, name: string, kept: Set<string>): Promise<void> {
  const filesDir = join(dir, `${name}.files`);
  for (const file of await readdir(filesDir).catch(() => []))
    if (!kept.has(file)) await rm(join(filesDir, file), { force: true });
}

/** Writes `NAME`, and beside it `NAME.files/` with the files that the runs name. Throws unless the export verifies. */
export async function writeArchive(services: Services, dir: string, name: string, entries: Commit[]): Promise<void> {
  const { blobs, catalog } = services;
  await writeExport(services, dir, name, entries);
  await catalog.refresh();
  // A document's files stay in the store, and its unmasked original must not leave it.
  const ofDocuments = blobsIn([...catalog.entries.values()]);
  const files = new Set([...filesIn(entries)].filter((file) => !ofDocuments.has(file)));
  const filesDir = join(dir, `${name}.files`);
  for (const file of files) {
    const bytes = await unlessGone(blobs.get(file));
    if (bytes) await writeDurably(filesDir, file, bytes);
  }
  await dropFilesBeyond(dir, name, files);
}

export async function removeArchive(dir: string, name: string): Promise<void> {
  for (const each of [name, `${name}.files`]) await rm(join(dir, each), { recursive: true, force: true });
}
