import { isRunChain, type StoredEvent } from "../../contracts/events/commit.js";
import { eventHash } from "../../contracts/events/links.js";
import { isStub } from "../../contracts/events/signed-events.js";
import { hashOf } from "../../contracts/values/json.js";
import { type ChainHead, EMPTY_CHAIN } from "../chain.js";
import { type Findings, type Interval, spanText, type Where, without } from "./findings.js";

interface Holes {
  spans: Array<{ span: Interval; where: Where }>;
  /** Events of those spans that turned up later. */
  late: Set<number>;
}

/** Checks each event against its own hash, and against the one before it in its chain. */
export class Chains {
  runs = 0;
  private readonly heads = new Map<string, ChainHead>();
  private readonly holes = new Map<string, Holes>();

  constructor(private readonly findings: Findings) {}

  lastOf(chain: string): number {
    return this.heads.get(chain)?.n ?? 0;
  }

  /** Whether the chain was seen whole up to its last event. */
  isUnbroken(chain: string): boolean {
    return !this.holes.has(chain);
  }

  add(event: StoredEvent, where: Where): void {
    const { findings } = this;
    const { chain, n, hash } = event;
    if (event.sealed !== undefined && hashOf(event.sealed) !== event.sealedHash)
      findings.add("edited", "Its payload was changed.", where);
    else if (eventHash(event) !== hash) findings.add("edited", "It was changed.", where);

    const head = this.heads.get(chain) ?? EMPTY_CHAIN;
    if (n <= head.n) {
      this.addBehind(event, where);
      return;
    }
    if (head.n === 0 && isRunChain(chain)) this.runs++;
    if (n === head.n + 1 && event.prev !== head.hash)
      findings.add("edited", `It does not follow from event ${head.n}. One of the two was replaced.`, where);
    // A run may be removed while it is being exported, and its stub answers for all that came before.
    if (isStub(event) && isRunChain(chain)) this.holes.delete(chain);
    else if (n > head.n + 1) {
      const holes = this.holes.get(chain) ?? { spans: [], late: new Set<number>() };
      holes.spans.push({ span: [head.n + 1, n - 1], where });
      this.holes.set(chain, holes);
    }
    this.heads.set(chain, { n, hash });
  }

  /** A filtered export holds its runs whole, and only some events of the other chains. */
  finish(isFiltered: boolean): void {
    for (const [chain, { spans, late }] of this.holes) {
      if (isFiltered && !isRunChain(chain)) continue;
      for (const { span, where } of spans) {
        for (const left of without([span], [...late]))
          this.findings.add("removed", `${spanText("Event", left)} missing.`, { line: where.line, chain, n: left[0] });
      }
    }
  }

  private addBehind({ chain, n }: StoredEvent, where: Where): void {
    const holes = this.holes.get(chain);
    if (holes && !holes.late.has(n) && holes.spans.some(({ span: [from, to] }) => from <= n && n <= to)) {
      holes.late.add(n);
      this.findings.add("reordered", "It stands after a later event of its chain.", where);
    } else this.findings.add("inserted", `Its chain has an event ${n} already. One of the two was inserted.`, where);
  }
}
