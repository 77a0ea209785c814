import { createHash } from "node:crypto";
import type { Opening, Seal } from "../contracts/audit/audit.js";
import type { Commit, StoredEvent } from "../contracts/events/commit.js";
import type { Leaf } from "../contracts/events/signed-events.js";
import { fieldsOf, hashOf } from "../contracts/values/json.js";
import { redact } from "./chain.js";
import { type EventLine, eventLine, type Issuer, statementLine } from "./lines.js";
import { isCheckpoint, leavesOf } from "./signer.js";
import { treeOf } from "./tree.js";

/** The digest that a seal signs. It rests on hashes and not on bytes, so that line endings and spacing do not count. */
export class PartDigest {
  private readonly hash = createHash("sha256");

  add({ seq, event }: EventLine): void {
    this.hash.update(`${seq} ${event.hash}\n`);
  }

  finish(): string {
    return this.hash.digest("hex");
  }
}

/** Writes one part of an export. Each part is true by itself, so any gateway may write the next. */
export class PartWriter {
  readonly definitions = new Set<string>();
  readonly documents = new Set<string>();
  readonly lines: string[] = [];
  private readonly digest = new PartDigest();

  constructor(
    private readonly source: string,
    private readonly opening: Opening,
    private readonly after: number,
  ) {}

  /** `isShown` picks the leaves that a checkpoint shows. Returns the bytes of the lines that it adds. */
  add({ seq, events }: Commit, isShown?: (leaf: Leaf) => boolean): number {
    let bytes = 0;
    for (const event of events) {
      const covers = isCheckpoint(event) ? treeOf(leavesOf(event), isShown) : undefined;
      const line = { seq, event: covers || this.opening.redacted ? redact(event) : event, covers };
      const text = eventLine(this.source, line);
      this.lines.push(text);
      bytes += Buffer.byteLength(text);
      this.digest.add(line);
      if (!this.opening.redacted) this.noteReferences(event);
    }
    return bytes;
  }

  seal(issuer: Issuer, through: number, last: boolean): string[] {
    const seal: Seal = {
      opening: hashOf(this.opening),
      after: this.after,
      through,
      digest: this.digest.finish(),
      definitions: [...this.definitions],
      documents: [...this.documents],
      last,
    };
    return [...this.lines, statementLine(issuer, "export.sealed", seal)];
  }

  private noteReferences({ type, data, sealed }: StoredEvent): void {
    // A run's definition is the policy of its first decision.
    const team = type === "team.deployed" ? fieldsOf(data).hash : sealed?.basis?.policy;
    if (typeof team === "string" && /^[0-9a-f]{64}$/.test(team)) this.definitions.add(team);
    const payload = fieldsOf(sealed?.payload);
    const chunks = payload.chunksRead ?? fieldsOf(payload.candidate).chunksRead;
    for (const chunk of Array.isArray(chunks) ? chunks : []) {
      const version = /^([0-9a-f]{1,64})-\d+$/.exec(chunk)?.[1];
      if (version) this.documents.add(version);
    }
  }
}
