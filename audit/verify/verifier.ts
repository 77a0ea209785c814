import type { AuditVerdict } from "../../contracts/audit/audit.js";
import { hasCode, isBureauError } from "../../contracts/errors/errors.js";
import { CHECKPOINT_CHAIN, isRunChain, type StoredEvent } from "../../contracts/events/commit.js";
import { Doubt } from "../../contracts/events/run-events.js";
import { Checkpoint, isStub, Stub } from "../../contracts/events/signed-events.js";
import { type EventLine, type Line, parseLine } from "../lines.js";
import { isCheckpoint, isRotation } from "../signer.js";
import { rootOf, shownIn } from "../tree.js";
import { Chains } from "./chains.js";
import { Coverage } from "./coverage.js";
import { Findings, type Where } from "./findings.js";
import { Framing } from "./frames.js";
import { Signers } from "./signers.js";

export interface TrustAnchors {
  /** Without any, the record is checked only against itself. */
  keys?: readonly string[];
  /** A checkpoint that the auditor kept, which the record must still hold. */
  held?: StoredEvent;
}

/** Checks an export a line at a time. It keeps each chain's last hash, and no event. */
export class Verifier {
  private readonly findings = new Findings();
  private readonly framing = new Framing(this.findings);
  private readonly chains = new Chains(this.findings);
  private readonly coverage = new Coverage(this.findings);
  private readonly signers: Signers;
  private readonly breaks: string[] = [];
  private lines = 0;
  private events = 0;
  private checkpoints = 0;
  private checkpoint: AuditVerdict["checkpoint"];
  private hasMetHeld = false;

  constructor(private readonly trust: TrustAnchors) {
    this.signers = new Signers(this.findings, trust.keys);
  }

  /** Returns the line as read, unless it is blank or cannot be read. */
  add(text: string): Line | undefined {
    const line = ++this.lines;
    if (!/\S/.test(text)) return undefined;
    try {
      const parsed = parseLine(text);
      this.framing.add(parsed, line);
      if ("event" in parsed) this.addEvent(parsed, line);
      return parsed;
    } catch (error) {
      if (hasCode(error, "FORMAT_UNKNOWN")) throw error;
      const why = isBureauError(error) ? error.message : "its data has the wrong shape";
      this.findings.add("malformed", `The line cannot be read: ${why}.`, { line });
      return undefined;
    }
  }

  finish(): AuditVerdict {
    const { framing, chains, coverage, signers } = this;
    this.checkHeld();
    framing.finish(this.lines);
    if (framing.key) signers.finish(framing.key);
    const isFiltered = !framing.opening || framing.opening.filter !== undefined;
    chains.finish(isFiltered);
    coverage.finish(chains, isFiltered);
    const findings = this.findings.count > 0 ? this.findings : framing.vague;
    return {
      ok: findings.count === 0,
      events: this.events,
      runs: chains.runs,
      removedRuns: coverage.removedRuns,
      checkpoints: this.checkpoints,
      redacted: framing.opening?.redacted ?? false,
      filter: framing.opening?.filter,
      key: framing.key,
      checkpoint: this.checkpoint,
      findings: findings.kept,
      findingCount: findings.count,
      notes: [...signers.notes, ...this.breaks],
    };
  }

  private addEvent(parsed: EventLine, line: number): void {
    const { seq, event, covers } = parsed;
    const where = { line, seq, chain: event.chain, n: event.n };
    this.events++;
    this.chains.add(event, where);
    this.coverage.notePlace(seq, where);
    if (isCheckpoint(event)) {
      this.addCheckpoint(parsed, where);
      return;
    }
    if (covers !== undefined) this.findings.add("edited", 'Its attribute "covers" was added.', where);
    if (event.sealedHash !== undefined && !event.sealed && this.framing.opening?.redacted === false)
      this.findings.add("edited", "Its payload was dropped, and the export is not a redacted one.", where);
    if (isRotation(event)) this.signers.rotation(event, where);
    else this.coverage.noteCommit(event, where);
    if (event.type === "log.recovered") this.noteBreak(event, seq);
    if (isStub(event) && isRunChain(event.chain)) {
      const stub = Stub.parse(event.data);
      this.signers.stub(event, stub.key, where);
      this.coverage.noteStub(event, stub);
    }
  }

  /** What is left is a sound record, so only this event and a checkpoint that an auditor kept can tell. */
  private noteBreak({ data, at }: StoredEvent, seq: number): void {
    const what = Doubt.parse(data).cause === "restore" ? "was restored from a backup" : "had lost its end";
    const when = new Date(at).toISOString();
    this.breaks.push(`At ${when} the record ${what}. Events from just before place ${seq} may be missing.`);
  }

  private addCheckpoint({ event, covers = "" }: EventLine, where: Where): void {
    const checkpoint = Checkpoint.parse(event.data);
    const { n, hash, at } = event;
    this.checkpoints++;
    this.checkpoint = { n, hash, through: checkpoint.through, at: new Date(at).toISOString() };
    this.signers.checkpoint(event, checkpoint.key, where);
    const { leaves, hidesSome } = shownIn(covers);
    const mustShowAll = this.framing.opening && !this.framing.opening.filter;
    if (rootOf(covers) !== checkpoint.root || (hidesSome && mustShowAll))
      this.findings.add("edited", "Its list of decisions is not the one that was signed.", where);
    this.coverage.noteCheckpoint(checkpoint, leaves);
    if (n !== this.trust.held?.n) return;
    this.hasMetHeld = true;
    if (hash !== this.trust.held.hash) {
      const message =
        "It is not the checkpoint that you hold. The record up to here was rewritten or cut, and signed again.";
      this.findings.add("cut", message, where);
    }
  }

  private checkHeld(): void {
    const { held } = this.trust;
    if (!held) return;
    const where = { chain: CHECKPOINT_CHAIN, n: held.n };
    const last = this.chains.lastOf(CHECKPOINT_CHAIN);
    if (this.framing.opening?.filter && !this.chains.isUnbroken(CHECKPOINT_CHAIN)) {
      const message =
        "This export leaves out checkpoints, so it cannot be tied to the one that you hold. Use --linked.";
      this.findings.add("unsigned", message, where);
    } else if (!this.hasMetHeld) {
      const { through } = Checkpoint.parse(held.data);
      const message = `The record lacks checkpoint ${held.n}, which you hold and which covers up to place ${through}. Its last is ${last}.`;
      this.findings.add("cut", message, { ...where, seq: through });
    }
  }
}
