import { z } from "zod";
import { Opening, Seal } from "../../contracts/audit/audit.js";
import { codedError } from "../../contracts/errors/errors.js";
import { canonical } from "../../contracts/values/canonical.js";
import { hashOf, isRecord, sha256 } from "../../contracts/values/json.js";
import { Hash } from "../../contracts/values/primitives.js";
import { type EventLine, isAuthentic, type Line, type Statement } from "../lines.js";
import { PartDigest } from "../part.js";
import { Findings } from "./findings.js";

const Definition = z.object({ hash: Hash, manifest: z.unknown() });
const Document = z.object({ version: z.string() });

/** Checks what the gateway said of the export as a whole: its opening, its seals and what it attached. */
export class Framing {
  opening: Opening | undefined;
  key: string | undefined;
  /** A seal knows only that something in its part is wrong, so these count when nothing more exact was found. */
  readonly vague = new Findings();
  private source: string | undefined;
  private digest = new PartDigest();
  private partLine = 1;
  private through = 0;
  private isClosed = false;
  private readonly attached = new Set<string>();
  private readonly named = new Set<string>();

  constructor(private readonly findings: Findings) {}

  add(parsed: Line, line: number): void {
    const where =
      "event" in parsed ? { line, seq: parsed.seq, chain: parsed.event.chain, n: parsed.event.n } : { line };
    this.source ??= parsed.source;
    const stray = parsed.stray ?? (parsed.source === this.source ? undefined : "source");
    if (stray) this.findings.add("edited", `Its attribute ${JSON.stringify(stray)} was changed or added.`, where);
    if (this.isClosed) this.findings.add("inserted", "It stands after the export's end.", where);
    if ("event" in parsed) this.digest.add(parsed satisfies EventLine);
    else this.addStatement(parsed, line);
  }

  finish(lines: number): void {
    if (!this.opening) this.findings.add("removed", "The export's opening line is missing.", { line: 1 });
    if (!this.isClosed) this.findings.add("cut", "The export ends before its last seal.", { line: lines });
    for (const name of this.named) {
      if (!this.attached.has(name)) this.findings.add("removed", `The export refers to ${name}, and lacks it.`);
    }
  }

  private addStatement(statement: Statement & { source: string }, line: number): void {
    const { type, body, key } = statement;
    this.key ??= key;
    if (!isAuthentic(statement)) this.findings.add("edited", "Its signature does not hold.", { line });
    else if (key !== this.key) this.findings.add("untrusted", "Another key signed the rest of the export.", { line });
    if (type === "export.opened") this.open(statement, line);
    else if (type === "export.sealed") this.closePart(Seal.parse(body), line);
    else if (type === "export.document") this.attach(`document version ${Document.parse(body).version}`, line);
    else {
      const { hash, manifest } = Definition.parse(body);
      if (sha256(canonical(manifest)) !== hash) this.findings.add("edited", `It is not definition ${hash}.`, { line });
      this.attach(`definition ${hash}`, line);
    }
  }

  private open(statement: Statement & { source: string }, line: number): void {
    const { body } = statement;
    if (isRecord(body) && body.format !== 1 && isAuthentic(statement))
      throw codedError("FORMAT_UNKNOWN", `The export has format ${body.format}. Upgrade Bureau to read it.`);
    if (this.opening) this.findings.add("inserted", "The export has an opening already.", { line });
    else if (line > 1) this.findings.add("reordered", "The opening is not the first line.", { line });
    this.opening ??= Opening.parse(body);
  }

  private attach(name: string, line: number): void {
    if (this.attached.has(name)) this.findings.add("inserted", `The export holds ${name} already.`, { line });
    this.attached.add(name);
  }

  private closePart(seal: Seal, line: number): void {
    if (this.opening && seal.opening !== hashOf(this.opening))
      this.findings.add("inserted", "This seal belongs to another export.", { line });
    else if (seal.after !== this.through)
      this.findings.add("removed", `This part begins after place ${seal.after}, and not ${this.through}.`, { line });
    if (this.digest.finish() !== seal.digest)
      this.vague.add("edited", `Lines ${this.partLine} to ${line} are not the events that were sealed.`, { line });
    for (const hash of seal.definitions) this.named.add(`definition ${hash}`);
    for (const version of seal.documents) this.named.add(`document version ${version}`);
    this.digest = new PartDigest();
    this.partLine = line + 1;
    this.through = seal.through;
    this.isClosed ||= seal.last;
  }
}
