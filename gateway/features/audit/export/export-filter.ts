import { asksForRunsOnly, commitMatches, runMatches } from "../../../../audit/selection.js";
import type { StreamMessage } from "../../../../bus/connection/streams.js";
import { chainOfSubject, type EventLog } from "../../../../bus/log/event-log.js";
import type { AuditFilter } from "../../../../contracts/audit/audit.js";
import { CHECKPOINT_CHAIN, type Commit, isRunChain } from "../../../../contracts/events/commit.js";
import type { Leaf } from "../../../../contracts/events/signed-events.js";
import { getOrInsert } from "../../../../contracts/values/collections.js";
import type { AuditIndex } from "../../../projections/audit-index.js";
import { chainOf, commitsOf, eventsIn, merged, messagesOf, readable } from "../record/readable-commits.js";

/** Up to this many runs are read by their subjects. For more, one pass over the stream costs less. */
const FEW_RUNS = 100;

/** Which commits one part of a filtered export holds. Runs are judged as of one place, so that all parts agree. */
export class ExportFilter {
  private readonly runs = new Map<string, Promise<boolean>>();
  private readonly otherSeqs = new Set<number>();
  private readonly few: string[] | undefined;

  constructor(
    private readonly events: EventLog,
    private readonly index: AuditIndex,
    private readonly filter: AuditFilter,
    private readonly asOf: number,
    private readonly partAfter: number,
  ) {
    const found = asksForRunsOnly(filter) && index.findRuns({ filter, through: asOf, limit: FEW_RUNS + 1 });
    this.few = found && found.length <= FEW_RUNS ? found.map(({ id }) => id) : undefined;
  }

  messages(after: number): AsyncGenerator<StreamMessage> {
    if (!this.few) return messagesOf(this.events, ">", after);
    return merged([CHECKPOINT_CHAIN, ...this.few].map((chain) => messagesOf(this.events, chain, after)));
  }

  async pick(message: StreamMessage): Promise<Commit | undefined> {
    const chain = chainOfSubject(message.subject);
    if (isRunChain(chain) && !(await this.holdsRun(chain))) return undefined;
    const commit = await readable(this.events, message);
    return commit && (isRunChain(chain) || chain === CHECKPOINT_CHAIN || this.holdsOther(commit)) ? commit : undefined;
  }

  /** The places of those leaves whose commits the export holds, in this part or an earlier one. */
  async placesAmong(leaves: Leaf[]): Promise<Set<number>> {
    const earlier = asksForRunsOnly(this.filter) ? [] : leaves.filter(([seq]) => seq <= this.partAfter);
    for (const chain of new Set(earlier.map(([, chain]) => chain).filter((chain) => !isRunChain(chain)))) {
      for await (const commit of commitsOf(this.events, chain, (leaves[0]?.[0] ?? 1) - 1)) {
        if (commit.seq > this.partAfter) break;
        this.holdsOther(commit);
      }
    }
    const places = new Set<number>();
    for (const [seq, chain] of leaves) {
      if (isRunChain(chain) ? await this.holdsRun(chain) : this.otherSeqs.has(seq)) places.add(seq);
    }
    return places;
  }

  private holdsOther({ seq, events }: Commit): boolean {
    if (commitMatches(this.filter, events)) this.otherSeqs.add(seq);
    return this.otherSeqs.has(seq);
  }

  private async holdsRun(id: string): Promise<boolean> {
    if (this.few && !this.few.includes(id)) return false;
    return getOrInsert(this.runs, id, () => this.judge(id));
  }

  private async judge(id: string): Promise<boolean> {
    const { events, index, filter, asOf } = this;
    if (index.findRuns({ filter, through: asOf, id, limit: 1 }).length === 0) return false;
    if (filter.role === undefined && filter.skill === undefined) return true;
    const commits = (await chainOf(events, id)).filter(({ seq }) => seq <= asOf);
    return runMatches(filter, eventsIn(commits));
  }
}
