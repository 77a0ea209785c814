import { buckets } from "../../contracts/runtime/subjects.js";
import { steadyNow } from "../../telemetry/steady-clock.js";
import { whenAvailable } from "../connection/requester.js";
import type { Streams } from "../connection/streams.js";

/** A reserved start. */
export interface Start {
  /** By `steadyNow`. */
  at: number;
  /** How far this gateway had postponed the later starts when this one was reserved. */
  postponedMs: number;
}

interface Ask {
  gapMs: number;
  withinMs: number;
  resolve(start: Start | undefined): void;
  reject(error: unknown): void;
}

/** The last start that was reserved, and the first since the role was idle. */
interface Timeline {
  at: number;
  since: number;
  seq: number;
}

const STREAM = `KV_${buckets.gateways}`;
const CLOCK_KEPT_MS = 5000;
/** No start is reserved further ahead, unless the broker's clock has been set back since. */
const AHEAD_MAX_MS = 10_000;
/** The first calls after a rest must open their connections, and so arrive closer to the next. They are spaced wider. */
const WARM_UP = { afterMs: 4000, forMs: 2000, share: 0.25 };

/**
 * Spaces a role's starts, across all gateways. They share the time of the last one that was reserved, by the broker's
 * clock, and change it only on condition that no other has.
 */
export class Pace {
  private readonly subject: string;
  private last: Timeline | undefined;
  private clock = { aheadMs: Number.NEGATIVE_INFINITY, readMs: Number.NEGATIVE_INFINITY, at: Number.NEGATIVE_INFINITY };
  private asks: Ask[] = [];
  private postponedMs = 0;
  private storedPostponedMs = 0;
  private isSettling = false;

  constructor(
    private readonly bus: Streams,
    role: string,
  ) {
    this.subject = `$KV.${buckets.gateways}.pace.${role}`;
  }

  /** The last start that any gateway has reserved, by `steadyNow`. */
  async lastStart(): Promise<number> {
    const [{ at }, aheadMs] = await Promise.all([this.read(), this.brokerAheadMs()]);
    return at - aheadMs > steadyNow() + AHEAD_MAX_MS ? Number.NEGATIVE_INFINITY : at - aheadMs;
  }

  /** The first start that lies `gapMs` after every other. Nothing is reserved if that is not within `withinMs`. */
  reserve(gapMs: number, withinMs: number): Promise<Start | undefined> {
    return new Promise((resolve, reject) => {
      this.asks.push({ gapMs, withinMs, resolve, reject });
      void this.settle();
    });
  }

  /** A start that came late is closer to the following ones, so those that are not yet reserved move back as far. */
  noteLate({ postponedMs }: Start, lateMs: number): void {
    if (postponedMs + lateMs <= this.postponedMs) return;
    this.postponedMs = postponedMs + lateMs;
    void this.settle();
  }

  /** What is asked during one write shares the next. */
  private async settle(): Promise<void> {
    if (this.isSettling) return;
    this.isSettling = true;
    for (let isStored = true; this.asks.length > 0 || (isStored && this.postponedMs > this.storedPostponedMs); ) {
      const asks = this.asks.splice(0);
      try {
        const starts = await this.store(asks);
        for (const [at, { resolve }] of asks.entries()) resolve(starts[at]);
      } catch (error) {
        isStored = false;
        for (const { reject } of asks) reject(error);
      }
    }
    this.isSettling = false;
  }

  private async store(asks: Ask[]): Promise<Array<Start | undefined>> {
    for (;;) {
      const [last, aheadMs] = await Promise.all([this.last ?? this.read(), this.brokerAheadMs()]);
      const { postponedMs } = this;
      const now = steadyNow() + aheadMs;
      let at = (last.at > now + AHEAD_MAX_MS ? now : last.at) + postponedMs - this.storedPostponedMs;
      let { since } = last;
      const starts = asks.map(({ gapMs, withinMs }) => {
        const next = at + gapMs + (at < since + WARM_UP.forMs ? Math.min(gapMs, 1000) * WARM_UP.share : 0);
        if (next > now + withinMs) return undefined;
        if (next < now - WARM_UP.afterMs || since > now + AHEAD_MAX_MS) since = now;
        at = Math.max(now, next);
        return { at: at - aheadMs, postponedMs };
      });
      if (at === last.at) return starts;
      this.last = undefined;
      const stored = await this.bus.publish(this.subject, JSON.stringify({ format: 1, at, since }), {
        lastSeq: last.seq,
      });
      if (!("seq" in stored)) continue;
      this.last = { at, since, seq: stored.seq };
      this.storedPostponedMs = postponedMs;
      return starts;
    }
  }

  private async read(): Promise<Timeline> {
    const stored = await this.bus.last(STREAM, this.subject);
    const { at = 0, since = 0 } = stored ? JSON.parse(Buffer.from(stored.data).toString()) : {};
    this.last = { at, since, seq: stored?.seq ?? 0 };
    return this.last;
  }

  /** A slow answer makes the broker's clock seem behind, so the better of the last two counts. */
  private async brokerAheadMs(): Promise<number> {
    if (steadyNow() - this.clock.at > CLOCK_KEPT_MS) {
      const { ts = "" } = await whenAvailable(this.bus.manager.streams.info(STREAM));
      const at = steadyNow();
      const readMs = Date.parse(ts) - at;
      this.clock = { aheadMs: Math.max(readMs, this.clock.readMs), readMs, at };
    }
    return this.clock.aheadMs;
  }
}
