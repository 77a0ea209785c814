import { isRunChain, type StoredEvent } from "../../contracts/events/commit.js";
import type { Checkpoint, Leaf, Stub } from "../../contracts/events/signed-events.js";
import type { Chains } from "./chains.js";
import { type Findings, type Interval, spanText, type Where, without } from "./findings.js";

/** A commit's last event, until a checkpoint lists it. */
type Waiting = Required<Where> & { hash: string; firstN: number };

/** What checkpoints list of one chain, and the export lacks. */
interface Absent {
  seqs: number[];
  last: Pick<StoredEvent, "n" | "hash">;
}

/** Matches commits with the checkpoints' leaves, and accounts for every place in the stream. */
export class Coverage {
  private readonly waiting = new Map<string, Waiting>();
  private readonly absent = new Map<string, Absent>();
  private readonly stubs = new Map<string, { seqs: number[]; n: number; prev: string }>();
  private readonly gaps: Interval[] = [];
  private readonly lateSeqs: number[] = [];
  private previousSeq = 0;
  private highestSeq = 0;
  private through = 0;

  constructor(private readonly findings: Findings) {}

  get removedRuns(): number {
    return this.stubs.size;
  }

  notePlace(seq: number, where: Where): void {
    if (seq < this.previousSeq)
      this.findings.add("reordered", `It stands after place ${this.previousSeq} of the stream.`, where);
    if (seq > this.highestSeq + 1) this.gaps.push([this.highestSeq + 1, seq - 1]);
    if (seq < this.highestSeq) this.lateSeqs.push(seq);
    this.previousSeq = seq;
    this.highestSeq = Math.max(this.highestSeq, seq);
  }

  noteCommit({ hash }: StoredEvent, where: Required<Where>): void {
    const key = `${where.seq} ${where.chain}`;
    const { n = 0, firstN = where.n } = this.waiting.get(key) ?? {};
    if (where.n > n) this.waiting.set(key, { ...where, hash, firstN });
  }

  noteStub({ chain, n, prev }: StoredEvent, { seqs }: Stub): void {
    this.stubs.set(chain, { seqs, n, prev });
  }

  noteCheckpoint({ through }: Checkpoint, leaves: Leaf[]): void {
    const after = this.through;
    this.through = Math.max(after, through);
    for (const [seq, chain, n, hash] of leaves) {
      const waiting = this.waiting.get(`${seq} ${chain}`);
      if (!waiting) {
        const seqs = this.absent.get(chain)?.seqs ?? [];
        seqs.push(seq);
        this.absent.set(chain, { seqs, last: { n, hash } });
        continue;
      }
      this.waiting.delete(`${seq} ${chain}`);
      const { hash: found, firstN, ...where } = waiting;
      const foundN = where.n;
      // A later checkpoint can add to what an earlier one signed, and never take its place.
      if (firstN <= (this.absent.get(chain)?.last.n ?? 0))
        this.findings.add("edited", `Event ${firstN} was signed before, at another place, and is replaced.`, where);
      else if (seq <= after) this.findings.add("inserted", "An earlier checkpoint covers its place without it.", where);
      else if (foundN < n) {
        const message = `${spanText("Event", [foundN + 1, n])} missing from this decision.`;
        this.findings.add("removed", message, { ...where, n: foundN + 1 });
      } else if (foundN > n) this.findings.add("inserted", `The signed decision ends at event ${n}.`, where);
      else if (found !== hash)
        this.findings.add("edited", "It, or an event before it in its chain, differs from what was signed.", where);
    }
  }

  finish(chains: Chains, isFiltered: boolean): void {
    const accounted = [...this.lateSeqs];
    for (const { seqs } of this.stubs.values()) for (const seq of seqs) accounted.push(seq);
    for (const [chain, absent] of this.absent) {
      for (const seq of absent.seqs) accounted.push(seq);
      this.explainAbsence(chain, absent, chains.lastOf(chain));
    }
    this.reportUnsigned();
    if (isFiltered) return;
    if (this.highestSeq < this.through) this.gaps.push([this.highestSeq + 1, this.through]);
    // Places past the last checkpoint belong to a later export.
    const gaps = this.gaps.flatMap(([from, to]): Interval[] =>
      from > this.through ? [] : [[from, Math.min(to, this.through)]],
    );
    for (const span of without(gaps, accounted)) {
      const message = `${spanText("Place", span)} missing from the stream or unreadable, and no stub accounts for that.`;
      this.findings.add("removed", message, { seq: span[0] });
    }
  }

  private explainAbsence(chain: string, { seqs, last }: Absent, lastSeen: number): void {
    const stub = this.stubs.get(chain);
    const [seq] = seqs;
    if (stub) {
      const claimed = new Set(stub.seqs);
      const isLinked = last.n < stub.n - 1 || last.hash === stub.prev;
      if (!isLinked || seqs.some((each) => !claimed.has(each)))
        this.findings.add("edited", "Its stub does not stand for the events that were signed.", { chain, seq });
    } else if (lastSeen === 0) {
      const message = `The whole ${isRunChain(chain) ? "run" : "chain"} is missing, with at least ${last.n} events.`;
      this.findings.add("removed", message, { chain, seq });
    } else if (lastSeen < last.n) {
      const message = `${spanText("Event", [lastSeen + 1, last.n])} missing from its end.`;
      this.findings.add("removed", message, { chain, seq: seqs.at(-1), n: lastSeen + 1 });
    } else if (!isRunChain(chain)) {
      // A hole in a run is reported by its chain, which in a filtered export excuses the others.
      this.findings.add("removed", "A signed decision is not at its place.", { chain, seq });
    }
  }

  private reportUnsigned(): void {
    const reported = new Set<string>();
    for (const { hash: _hash, firstN: _firstN, ...where } of this.waiting.values()) {
      if (reported.has(where.chain)) continue;
      reported.add(where.chain);
      this.findings.add(where.seq <= this.through ? "inserted" : "unsigned", "No checkpoint here lists it.", where);
    }
  }
}
