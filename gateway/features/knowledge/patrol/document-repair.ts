import { readFile } from "node:fs/promises";
import { codedError, hasCode, isBureauError } from "../../../../contracts/errors/errors.js";
import type { CatalogEntry } from "../../../../contracts/knowledge/catalog.js";
import { knowledgeIndex, knowledgeUpdate } from "../../../../contracts/knowledge/index-skills.js";
import { isFailing, PATROL_CLIENT, type PatrolFinding } from "../../../../contracts/knowledge/patrol.js";
import { sha256 } from "../../../../contracts/values/json.js";
import type { Diagnosis, Observation, Remedy, SourceState } from "../../../../knowledge/health/diagnosis.js";
import { restoreFile } from "../../../../knowledge/health/source-folders.js";
import { explain } from "../../../runtime/explain.js";
import type { WaitLimit } from "../../../runtime/system-runs.js";
import type { PatrolParts } from "./patrol-parts.js";

/** Starts the reason of a quarantine that the patrol may lift. One that a person ordered is theirs to lift. */
const BY_PATROL = "Patrol: ";

export function isHeldByPatrol({ state, stateReason }: CatalogEntry): boolean {
  return state === "quarantined" && (stateReason?.startsWith(BY_PATROL) ?? false);
}

/** A document that a person has put out of search can mislead nobody, so its damage fails no patrol. */
export function isSetAside(entry: CatalogEntry | undefined): boolean {
  return entry?.state === "deprecated" || (entry?.state === "quarantined" && !isHeldByPatrol(entry));
}

/** Someone replaced or deleted the document meanwhile, so what was seen no longer holds. */
const OVERTAKEN = ["DOCUMENT_CHANGED", "DOCUMENT_NOT_FOUND"] as const;

interface Repaired {
  findings: PatrolFinding[];
  isReleased: boolean;
}

function withOutcome(findings: PatrolFinding[], outcome: PatrolFinding["outcome"]): Repaired {
  return { findings: findings.map((found) => (isFailing(found) ? { ...found, outcome } : found)), isReleased: false };
}

/** Puts one document right, as far as that can be done. */
export class DocumentRepair {
  constructor(
    private readonly parts: PatrolParts,
    private readonly seen: Observation,
    private readonly wait: WaitLimit,
  ) {}

  async apply(diagnoses: Diagnosis[]): Promise<Repaired> {
    let findings: PatrolFinding[] = [];
    try {
      findings = await this.repair(diagnoses);
      return await this.settle(findings);
    } catch (error) {
      if (hasCode(error, ...OVERTAKEN)) return { findings: [], isReleased: false };
      // The quarantine itself failed, and the damage must still be reported.
      if (findings.some(isFailing)) return withOutcome(findings, "unrepaired");
      throw error;
    }
  }

  private async repair(diagnoses: Diagnosis[]): Promise<PatrolFinding[]> {
    const { path } = this.seen;
    const findings: PatrolFinding[] = [];
    for (const { problem, message, remedy } of diagnoses) {
      const found = (outcome: PatrolFinding["outcome"], sequel = ""): void =>
        void findings.push({ path, problem, outcome, message: `${message} ${sequel}`.trim() });
      if (remedy === "note" || remedy === "none") {
        found(remedy === "note" ? "noted" : "quarantined");
        continue;
      }
      this.wait.signal.throwIfAborted();
      try {
        found("repaired", await this.applyRemedy(remedy));
      } catch (error) {
        if (hasCode(error, ...OVERTAKEN) || this.wait.signal.aborted) throw error;
        // A system error's message names the file on disk, which may hold what its knowledge path masks.
        const code = (error as { code?: string }).code ?? explain(this.parts.log, error).code;
        found(isBureauError(error) && error.retryable ? "unrepaired" : "quarantined", `Its repair failed (${code}).`);
      }
    }
    return findings;
  }

  /** Quarantines what is beyond repair, and lets out what no longer is. */
  private async settle(findings: PatrolFinding[]): Promise<Repaired> {
    const { path, entry: before, pin } = this.seen;
    const beyondRepair = findings.find(({ outcome }) => outcome === "quarantined");
    if (!before) return withOutcome(findings, "unrepaired");
    if (!beyondRepair && !isHeldByPatrol(before) && !isSetAside(before)) return { findings, isReleased: false };

    await this.parts.catalog.refresh();
    const entry = this.parts.catalog.entries.get(path)?.entry ?? before;
    if (entry.state === "deleted" || ![before.original.$blob, pin].includes(entry.original.$blob))
      return { findings: [], isReleased: false };
    if (isSetAside(entry)) return withOutcome(findings, "noted");
    const update = (action: "quarantine" | "restore", reason?: string): Promise<unknown> =>
      this.parts.systemRuns.call(knowledgeUpdate, { path, action, version: entry.version, reason }, this.wait);
    if (beyondRepair && !isHeldByPatrol(entry)) await update("quarantine", BY_PATROL + beyondRepair.message);
    const isSound = !findings.some(isFailing);
    if (isSound && isHeldByPatrol(entry)) await update("restore");
    return { findings, isReleased: isSound && isHeldByPatrol(before) };
  }

  private async applyRemedy(remedy: Remedy): Promise<string> {
    const { parts, wait } = this;
    const { path, source } = this.seen;
    if (remedy === "restore-source") {
      const bytes = await this.rightFile();
      const data = { client: PATROL_CLIENT, operation: "patrol.restore" };
      await parts.access.record({ type: "access.granted", data, payload: { subject: { path } } });
      const kept = await restoreFile(source as SourceState, bytes);
      return `It was restored from the stored original.${kept ? ` The copy found is beside it, in ${kept}.` : ""}`;
    }
    if (remedy === "store-source") {
      await parts.events.blobs.put(await this.rightFile());
      return "It was stored again from its source file.";
    }
    const { original, parsed, trust, source: from } = this.seen.entry as CatalogEntry;
    const guarded = { path, rebuild: true, replaces: original.$blob, source: from };
    if (remedy === "index-again") {
      await parts.systemRuns.call(knowledgeIndex, { ...guarded, original, parsed, trust }, wait);
      return "They were written again.";
    }
    const file = await parts.events.blobs.put(await this.rightFile());
    // The same file keeps its trust. Any other is a pinned one, which the team vouches for.
    await parts.systemRuns.perform("ingest", { ...guarded, file }, wait);
    return "The right file was read again.";
  }

  private async rightFile(): Promise<Uint8Array> {
    const { entry, pin, source, isStored } = this.seen;
    const wanted = pin ?? entry?.original.$blob ?? "";
    const bytes = isStored ? await this.parts.events.blobs.get(wanted) : await readFile(source?.file ?? "");
    if (sha256(bytes) === wanted) return bytes;
    throw codedError("FILE_CHANGED", "The file changed while it was read.");
  }
}
