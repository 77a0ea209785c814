import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { Signer } from "../../audit/signer.js";
import { AuditFilter } from "../../contracts/audit/audit.js";
import { codedError, hasCode, messageOf, parseOrRefuse } from "../../contracts/errors/errors.js";
import { RunId } from "../../contracts/runtime/submission.js";
import { connect, isRemote } from "../base/connection.js";
import { dataDirOf } from "../base/environment.js";
import { globalsOf, print } from "../base/output.js";
import { eraseInPages } from "./erase-in-pages.js";
import { type ExportQuery, linesOfFile, linesOfSystem } from "./lines.js";
import { readHeld, readKey } from "./trust.js";
import { describeVerdict, exportToFile, keysOfSystem, verifyLines, verifySystem } from "./verify.js";

// On a large machine V8 lets garbage grow to several times what is live, and a long record is nearly all garbage.
setFlagsFromString("--heap-growing-percent=50");

function checkedFilter(filter: ExportQuery): ExportQuery {
  parseOrRefuse(AuditFilter, filter, "USAGE", "A filter");
  return filter;
}

/** For a file, which needs no system. Nothing when none answers. */
async function keysOfRunningSystem(command: Command): Promise<string[] | undefined> {
  try {
    return await keysOfSystem(connect(command, 0));
  } catch (error) {
    if (hasCode(error, "NOT_RUNNING", "GATEWAY_UNREACHABLE")) return undefined;
    throw error;
  }
}

export async function verify(
  file: string | undefined,
  options: { key?: string[]; checkpoint?: string },
  command: Command,
): Promise<void> {
  const held = options.checkpoint ? await readHeld(options.checkpoint) : undefined;
  const keys = options.key?.map(readKey) ?? (file ? await keysOfRunningSystem(command) : undefined);
  // The key that a file names proves nothing, since whoever forged the file would name their own.
  if (file && !keys) throw codedError("USAGE", "Bureau is not running here, so give its public key with --key.");
  const verdict = await (file
    ? verifyLines(linesOfFile(file), { keys, held })
    : verifySystem(connect(command), { keys, held }));
  print(command, verdict, () => describeVerdict(verdict));
}

export async function exportRecord(
  { out, redacted, linked, ...filter }: ExportQuery & { out: string },
  command: Command,
): Promise<void> {
  const query = { ...checkedFilter(filter), redacted, linked };
  const verdict = await exportToFile(connect(command), query, out);
  print(command, { ...verdict, file: out }, () => `Wrote ${out}.\n${describeVerdict(verdict)}`);
}

interface ReplayOptions {
  from?: string;
  at?: number;
  policy?: string;
  key?: string[];
}

export async function replay(given: string | undefined, options: ReplayOptions, command: Command): Promise<void> {
  const { from, at, policy, key, ...filter } = options;
  const runId = given && parseOrRefuse(RunId, given.trim().toLowerCase(), "USAGE", "The run");
  if (at !== undefined && !runId) throw codedError("USAGE", "--at needs a run.");
  if ((from || runId) && Object.keys(filter).length > 0)
    throw codedError("USAGE", "Filters choose runs from the running system. They go with neither a run nor --from.");
  const { describeReplay, replayLines } = await import("./replay.js");
  const source = from ? linesOfFile(from) : linesOfSystem(connect(command), { run: runId, ...checkedFilter(filter) });
  const keys = key?.map(readKey) ?? (await (from ? keysOfRunningSystem(command) : keysOfSystem(connect(command))));
  const report = await replayLines(source, { keys }, { runId, at, policy });
  print(command, report, () => describeReplay(report));
}

export async function checkpoint({ out }: { out: string }, command: Command): Promise<void> {
  const held = await connect(command).call("audit.checkpoint", {});
  await writeFile(out, `${JSON.stringify(held)}\n`).catch((error: unknown) => {
    throw codedError("FILE_UNWRITABLE", `${out} cannot be written: ${messageOf(error)}.`);
  });
  const {
    n,
    hash,
    open: { through, key },
  } = held.data;
  const words = `Wrote checkpoint ${n} to ${out}. It covers up to place ${through}. Keep it out of the operator's reach.`;
  print(command, { ok: true, file: out, n, hash, through, key }, () => words);
}

export async function showKey(_options: object, command: Command): Promise<void> {
  const keys = await connect(command).call("audit.keys", {});
  print(command, { ok: true, ...keys }, () => keys.key);
}

async function addKey(dir: string): Promise<{ key: string; file: string }> {
  const { Keyring } = await import("../../deploy/keyring.js");
  const keyring = new Keyring(dir);
  return { key: new Signer(keyring.addSigningKey()).key, file: keyring.signingKeysFile };
}

export async function newKey({ keys }: { keys: string }, command: Command): Promise<void> {
  const { key, file } = await addKey(keys);
  const words = `Added a key to ${file}. Give that file to every gateway, then run:\n  bureau audit rotate-key --to ${key}`;
  print(command, { ok: true, key, file }, () => words);
}

export async function rotateKey({ to, lost }: { to?: string; lost?: boolean }, command: Command): Promise<void> {
  const client = connect(command);
  const globals = globalsOf(command);
  if (!to && isRemote(globals))
    throw codedError("USAGE", "Make a key with `bureau audit new-key`, and name it with --to.");
  const key = to ? readKey(to) : (await addKey(join(dataDirOf(globals), "keys"))).key;
  const keys = await client.call("audit.rotate", { to: key, lost });
  print(command, { ok: true, ...keys }, () => `The key in force is ${keys.key}.`);
}

export function erase({ label, dryRun }: { label: string[]; dryRun?: boolean }, command: Command): Promise<void> {
  return eraseInPages(command, { label }, dryRun);
}
