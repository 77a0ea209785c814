import { open, rename, rm } from "node:fs/promises";
import type { Line } from "../../audit/lines.js";
import { type TrustAnchors, Verifier } from "../../audit/verify/verifier.js";
import type { BureauClient } from "../../client/client.js";
import type { AuditFinding, AuditVerdict } from "../../contracts/audit/audit.js";
import { codedError, messageOf } from "../../contracts/errors/errors.js";
import { isRunChain } from "../../contracts/events/commit.js";
import { type ExportQuery, type Lines, linesOfSystem } from "./lines.js";

export async function verifyLines(
  source: Lines,
  trust: TrustAnchors,
  onLine?: (line: Line) => void,
): Promise<AuditVerdict> {
  const verifier = new Verifier(trust);
  for await (const lines of source) {
    for (const text of lines) {
      const line = verifier.add(text);
      if (line) onLine?.(line);
    }
  }
  return verifier.finish();
}

export async function keysOfSystem(client: BureauClient): Promise<string[]> {
  return (await client.call("audit.keys", {})).keys;
}

/** Reads the running system's whole record, and checks it in this process. */
export async function verifySystem(client: BureauClient, { keys, held }: TrustAnchors = {}): Promise<AuditVerdict> {
  const verdict = await verifyLines(linesOfSystem(client, {}), { keys: keys ?? (await keysOfSystem(client)), held });
  // There is no file for a line number to point into.
  return { ...verdict, findings: verdict.findings.map(({ line: _line, ...finding }) => finding) };
}

/** Verifies while it writes. A damaged record is written all the same, as evidence, and half an export never is. */
export async function exportToFile(client: BureauClient, query: ExportQuery, out: string): Promise<AuditVerdict> {
  const keys = await keysOfSystem(client);
  const draft = `${out}.${process.pid}.tmp`;
  const unwritable = (error: unknown): never => {
    throw codedError("FILE_UNWRITABLE", `${out} cannot be written: ${messageOf(error)}.`);
  };
  const file = await open(draft, "w", 0o600).catch(unwritable);
  async function* written(): Lines {
    for await (const lines of linesOfSystem(client, query)) {
      if (lines.length > 0) await file.appendFile(`${lines.join("\n")}\n`).catch(unwritable);
      yield lines;
    }
  }
  try {
    const verdict = await verifyLines(written(), { keys }).finally(() => file.close());
    await rename(draft, out).catch(unwritable);
    return verdict;
  } finally {
    await rm(draft, { force: true });
  }
}

function describeFinding({ kind, message, line, seq, chain, n }: AuditFinding): string {
  const where = [
    line && `line ${line}`,
    chain && `${isRunChain(chain) ? "run" : "chain"} ${chain}`,
    n && `event ${n}`,
    seq && `place ${seq}`,
  ].filter(Boolean);
  return `  ${kind}${where.length > 0 ? ` (${where.join(", ")})` : ""}: ${message}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function describeVerdict(verdict: AuditVerdict): string {
  const { ok, events, runs, removedRuns, redacted, filter, key, findings, findingCount, notes } = verdict;
  const more = findingCount - findings.length;
  const lines = ok
    ? [
        `Verified ${counted(events, "event")} in ${counted(runs, "run")}, signed by ${key}.`,
        removedRuns > 0 && `Signed stubs stand for ${counted(removedRuns, "run")} of them.`,
        filter && `It holds only what matched ${JSON.stringify(filter)}.`,
        redacted && "It is redacted: it holds the payloads' hashes, and no payload.",
      ]
    : [
        "The record does not verify.",
        ...findings.map(describeFinding),
        more > 0 && `  and ${counted(more, "more finding")}`,
      ];
  return [...lines, ...notes].filter(Boolean).join("\n");
}
