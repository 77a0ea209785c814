import type { StoredEvent } from "../../contracts/events/commit.js";
import { Rotation } from "../../contracts/events/signed-events.js";
import { hasValidSignature, isEndorsed } from "../signer.js";
import type { Findings, Where } from "./findings.js";

/** Follows which key is in force, and whether the auditor's keys vouch for the one that signed the export. */
export class Signers {
  readonly notes: string[] = [];
  private readonly trusted: Set<string>;
  private readonly lineage = new Set<string>();
  private readonly ofStubs = new Map<string, Where>();
  private inForce: string | undefined;

  constructor(
    private readonly findings: Findings,
    private readonly given: readonly string[] | undefined,
  ) {
    this.trusted = new Set(given);
  }

  checkpoint(event: StoredEvent, key: string, where: Where): void {
    if (this.isValid(event, where)) this.expectInForce(key, where);
  }

  rotation(event: StoredEvent, where: Where): void {
    const { key, previous, endorsement, by } = Rotation.parse(event.data);
    if (!this.isValid(event, where) || !this.expectInForce(previous, where)) return;
    if (endorsement === undefined) {
      const at = new Date(event.at).toISOString();
      this.notes.push(`At ${at}, ${by} declared key ${previous} lost. It does not vouch for ${key}.`);
    } else if (!isEndorsed(event)) this.findings.add("untrusted", "The old key did not sign this rotation.", where);
    else if (this.trusted.has(previous)) this.trusted.add(key);
    this.inForce = key;
    this.lineage.add(key);
  }

  stub(event: StoredEvent, key: string, where: Where): void {
    if (this.isValid(event, where) && !this.ofStubs.has(key)) this.ofStubs.set(key, where);
  }

  /** The export's seals cover every hash in it, so trust in their key is trust in the rest. */
  finish(exportKey: string): void {
    this.expectInForce(exportKey, { line: 1 });
    for (const [key, where] of this.ofStubs) {
      if (!this.lineage.has(key)) this.findings.add("untrusted", `Its key ${key} was never in force.`, where);
    }
    if (!this.given) this.notes.push("No key was given, so nothing here shows who signed the record.");
    else if (!this.trusted.has(exportKey)) {
      const message = `The export is signed by ${exportKey}, which is not a key that you gave, nor handed over to by one.`;
      this.findings.add("untrusted", message, { line: 1 });
    }
  }

  private isValid(event: StoredEvent, where: Where): boolean {
    const isValid = hasValidSignature(event);
    if (!isValid) this.findings.add("edited", "Its signature does not hold.", where);
    return isValid;
  }

  private expectInForce(key: string, where: Where): boolean {
    this.inForce ??= key;
    this.lineage.add(this.inForce);
    if (key !== this.inForce)
      this.findings.add("untrusted", `It rests on key ${key}, while ${this.inForce} was in force.`, where);
    return key === this.inForce;
  }
}
