import pMap from "p-map";
import type { ControlEvent } from "../../../../contracts/events/control-events.js";
import { knowledgeVerify } from "../../../../contracts/knowledge/index-skills.js";
import {
  isFailing,
  PATROL_CLIENT,
  type PatrolFinding,
  type PatrolReport,
} from "../../../../contracts/knowledge/patrol.js";
import { hashOf } from "../../../../contracts/values/json.js";
import { isWithinAny } from "../../../../contracts/values/paths.js";
import type { ControlState } from "../../../../engine/control.js";
import { diagnose, type Observation } from "../../../../knowledge/health/diagnosis.js";
import { explain } from "../../../runtime/explain.js";
import { DocumentRepair, isHeldByPatrol, isSetAside } from "./document-repair.js";
import type { Observer } from "./observer.js";
import type { PatrolParts } from "./patrol-parts.js";

const VERIFY_WAIT_MS = 10 * 60_000;
const REPAIR_WAIT_MS = 2 * 3_600_000;
const REPAIRS_AT_ONCE = 4;
/** The report is one message on the broker. */
const FINDINGS_BYTES_MAX = 256 * 1024;
const GRAVITY: Array<PatrolFinding["outcome"]> = ["quarantined", "unrepaired", "repaired", "noted"];

function fitting(findings: PatrolFinding[]): PatrolFinding[] {
  let bytes = 0;
  return findings
    .toSorted((left, right) => GRAVITY.indexOf(left.outcome) - GRAVITY.indexOf(right.outcome))
    .filter((finding) => {
      bytes += Buffer.byteLength(JSON.stringify(finding));
      return bytes <= FINDINGS_BYTES_MAX;
    });
}

/** One patrol, from the first look to its report. */
export class Round {
  private readonly startedAt = Date.now();
  private readonly findings: PatrolFinding[] = [];
  private readonly counts = { documents: 0, released: 0, outdated: 0 };
  private readonly reported: Set<string>;
  private error: PatrolReport["error"];

  constructor(
    private readonly parts: PatrolParts,
    private readonly observer: Observer,
    private readonly trigger: PatrolReport["trigger"],
    private readonly signal: AbortSignal,
    private readonly previous: PatrolReport | undefined,
  ) {
    this.reported = new Set(previous?.findings.map((finding) => hashOf(finding)));
  }

  async walk(): Promise<PatrolReport> {
    await this.checkAndRepair().catch((error: unknown) => this.fail(error));
    this.signal.throwIfAborted();
    if (this.error && this.error.code !== this.previous?.error?.code) {
      const message = `The patrol could not finish: ${this.error.code}.`;
      const alert = { id: `patrol:${this.startedAt}`, at: Date.now(), cause: "patrol:unfinished", message };
      await this.parts.raise({ format: 1, kind: "document_damaged", ...alert });
    }
    const findings = fitting(this.findings);
    const paused = [...this.parts.control.state.paused].flatMap(([role, { by }]) => (by === PATROL_CLIENT ? role : []));
    return {
      format: 1,
      ok: !this.error && !this.findings.some(isFailing),
      trigger: this.trigger,
      startedAt: new Date(this.startedAt).toISOString(),
      durationMs: Date.now() - this.startedAt,
      ...this.counts,
      findings,
      omitted: this.findings.length - findings.length,
      paused: paused.sort(),
      error: this.error,
    };
  }

  private fail(error: unknown): void {
    if (this.signal.aborted) return;
    const { code, message } = explain(this.parts.log, error);
    this.error ??= { code, message };
  }

  private async checkAndRepair(): Promise<void> {
    const { parts, signal } = this;
    const isThorough = this.trigger === "demand";
    const depth = isThorough ? "thorough" : "text";
    // With the index out of reach, everything else can still be checked.
    const index = await parts.systemRuns
      .call(knowledgeVerify, { depth }, { signal, waitMs: VERIFY_WAIT_MS })
      .catch((error: unknown) => this.fail(error));
    const { observations, unresolved } = await this.observer.observe(new Set(index?.damaged), isThorough, signal);
    this.counts.documents = observations.filter(({ entry }) => entry).length;
    this.counts.outdated = index?.outdated.length ?? 0;
    for (const path of unresolved) {
      const message = "Its folder is relative, and the gateway was started without --config.";
      await this.record({ path, problem: "source_unreadable", outcome: "noted", message });
    }

    const cases = observations
      .map((seen) => ({ seen, diagnoses: diagnose(seen) }))
      .filter(({ seen: { entry }, diagnoses }) => diagnoses.length > 0 || (index && entry && isHeldByPatrol(entry)));
    const damaged = cases
      .filter(({ seen, diagnoses }) => !isSetAside(seen.entry) && diagnoses.some(({ remedy }) => remedy !== "note"))
      .map(({ seen }) => seen.path);
    await this.pauseFor(damaged, false);
    const repair = async ({ seen, diagnoses }: (typeof cases)[number]): Promise<void> => {
      const waitMs = index ? REPAIR_WAIT_MS : 0;
      const { findings, isReleased } = await new DocumentRepair(parts, seen, { signal, waitMs }).apply(diagnoses);
      for (const finding of findings) await this.record(finding, seen);
      this.counts.released += Number(isReleased);
    };
    // One document's trouble must not leave the others' repairs running after the lease has ended.
    await pMap(cases, (each) => (signal.aborted ? undefined : repair(each).catch((error) => this.fail(error))), {
      concurrency: REPAIRS_AT_ONCE,
    });
    const stillDamaged = this.findings.filter(isFailing).map(({ path }) => path);
    await this.pauseFor(stillDamaged, !this.error);
  }

  /** Alerts once for what stays wrong, and each time for what had to be repaired. */
  private async record(finding: PatrolFinding, seen?: Observation): Promise<void> {
    this.findings.push(finding);
    const { path, problem, outcome, message } = finding;
    if (problem === "pin_not_ingested" || (outcome !== "repaired" && this.reported.has(hashOf(finding)))) return;
    // After a report that left findings out, only the id can keep those from being sent again.
    const occasion = this.previous?.omitted && outcome !== "repaired" ? seen?.entry?.version : this.startedAt;
    const kind = problem === "role_missing" ? "required_role_missing" : "document_damaged";
    await this.parts.raise({
      format: 1,
      id: `patrol:${hashOf(finding, occasion).slice(0, 32)}`,
      at: Date.now(),
      kind,
      cause: `${kind}:${problem === "role_missing" ? path : problem}`,
      message: `${path}: ${message}${outcome === "quarantined" ? " It is quarantined." : ""}`,
    });
  }

  /** Pauses the roles that ask for it and can read a damaged path. A pause that a person ordered is left alone. */
  private async pauseFor(damaged: string[], mayResume: boolean): Promise<void> {
    this.signal.throwIfAborted();
    const { control } = this.parts;
    const changes = ({ paused }: ControlState): ControlEvent[] =>
      Object.entries(control.team.manifest.roles).flatMap(([role, terms]): ControlEvent | [] => {
        const asks = terms.pauseOnDamage && terms.serves.length > 0;
        const path = asks && damaged.find((each) => isWithinAny(each, terms.knowledge.read));
        const data = { by: PATROL_CLIENT, role };
        if (path)
          return paused.has(role) ? [] : { type: "role.paused", data, payload: { reason: `${path} is damaged` } };
        return mayResume && paused.get(role)?.by === PATROL_CLIENT ? { type: "role.resumed", data } : [];
      });
    const isPausing = changes(control.state).some(({ type }) => type === "role.paused");
    await (isPausing ? control.changeEverywhere(changes) : control.change(changes));
  }
}
