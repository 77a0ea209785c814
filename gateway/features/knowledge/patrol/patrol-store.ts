import type { Streams } from "../../../../bus/connection/streams.js";
import { codedError } from "../../../../contracts/errors/errors.js";
import type { PatrolReport } from "../../../../contracts/knowledge/patrol.js";
import { buckets } from "../../../../contracts/runtime/subjects.js";

const STREAM = `KV_${buckets.gateways}`;
const SUBJECT = `$KV.${buckets.gateways}.board`;
const LEASE_MS = 20_000;

interface PatrolState {
  format: 1;
  /** Until then, one gateway has the lease. */
  takenUntil: number;
  report?: PatrolReport;
  /** The last report of a patrol on demand, which a routine one may follow before its caller has looked. */
  demanded?: PatrolReport;
}

export interface StoredPatrolState extends PatrolState {
  seq: number;
}

interface PatrolLease {
  /** Aborts when the lease can no longer be shown to be ours. */
  lost: AbortSignal;
  /** Ends the lease. The report counts only if nobody has taken over meanwhile. */
  end(report?: PatrolReport): Promise<void>;
}

/** What the gateways share: who holds the lease, and the last report. Every change is a compare-and-set. */
export class PatrolStore {
  constructor(private readonly streams: Streams) {}

  async read(): Promise<StoredPatrolState> {
    const last = await this.streams.last(STREAM, SUBJECT);
    if (!last?.data.length) return { format: 1, takenUntil: 0, seq: last?.seq ?? 0 };
    return { ...JSON.parse(new TextDecoder().decode(last.data)), seq: last.seq };
  }

  /** Takes the lease, unless another gateway has it, or the state has changed since it was read. */
  async take(seen: StoredPatrolState): Promise<PatrolLease | undefined> {
    let { seq } = seen;
    const post = async (takenUntil: number, report = seen.report): Promise<boolean> => {
      const demanded = report?.trigger === "demand" ? report : seen.demanded;
      const state: PatrolState = { format: 1, takenUntil, report, demanded };
      const published = await this.streams.publish(SUBJECT, JSON.stringify(state), { lastSeq: seq });
      if ("seq" in published) seq = published.seq;
      return "seq" in published;
    };
    if (seen.takenUntil > Date.now() || !(await post(Date.now() + LEASE_MS))) return undefined;

    const losing = new AbortController();
    let renewing = Promise.resolve();
    const renew = async (): Promise<void> => {
      if (await post(Date.now() + LEASE_MS).catch(() => false)) return;
      losing.abort(codedError("PATROL_INTERRUPTED", "The patrol lost its lease."));
    };
    const timer = setInterval(() => {
      renewing = renewing.then(renew);
    }, LEASE_MS / 4);
    return {
      lost: losing.signal,
      async end(report) {
        clearInterval(timer);
        await renewing;
        await post(0, report);
      },
    };
  }
}
