import { Cron, type CronOptions, CronPattern } from "croner";
import { DAY_MS } from "../../contracts/values/days.js";
import { wallClock } from "../clock.js";

/** With "no-wildcard", `30 1,13 * * *` is two times of day, which fire once each when the clocks change. */
const DIALECT = { mode: "5-or-6-parts", fixedTimeRule: "no-wildcard" } satisfies CronOptions;

/** The instants at which a cron pattern fires in a zone. It reads no clock. */
export class Timetable {
  private readonly cron: Cron;
  /** A day, an hour and a minute, each with the ticks that it has if it has any. */
  private readonly spans: Array<[lengthMs: number, ticks: number]>;

  /** Throws for a pattern that is not one. */
  constructor(
    pattern: string,
    private readonly zone: string,
  ) {
    // First, since `Cron` would also take a date.
    const { second, minute, hour } = new CronPattern(pattern, zone, DIALECT);
    const sizeOf = (field: number[]): number => field.filter(Boolean).length;
    this.cron = new Cron(pattern, { ...DIALECT, timezone: zone });
    this.spans = [
      [DAY_MS, sizeOf(hour) * sizeOf(minute) * sizeOf(second)],
      [3_600_000, sizeOf(minute) * sizeOf(second)],
      [60_000, sizeOf(second)],
    ];
  }

  /** The first tick after a time, or infinity. */
  after(time: number): number {
    return this.cron.nextRun(new Date(time))?.getTime() ?? Number.POSITIVE_INFINITY;
  }

  /** The earliest of the last `count` ticks up to a time. */
  lastUpTo(time: number, count = 1): number {
    const ticks = this.cron.previousRuns(count, new Date(time + 1));
    return ticks.at(-1)?.getTime() ?? Number.NEGATIVE_INFINITY;
  }

  /** The ticks after one time and up to another. It takes a step for each day, and not for each tick. */
  count(after: number, upTo: number): number {
    let count = 0;
    for (let counted = after, tick = this.after(counted); tick <= upTo; tick = this.after(counted)) {
      const { last, ticks } = this.wholeSpanAround(tick, counted, upTo) ?? { last: tick, ticks: 1 };
      count += ticks;
      counted = last;
    }
    return count;
  }

  /** The longest span around a tick that lies within the bounds, and that no change of the clocks touches. */
  private wholeSpanAround(tick: number, after: number, upTo: number): { last: number; ticks: number } | undefined {
    const offsetAt = (time: number): number => wallClock(time, this.zone) - time;
    const wall = wallClock(tick, this.zone);
    for (const [lengthMs, ticks] of this.spans) {
      const first = tick - (wall % lengthMs);
      const last = first + lengthMs - 1;
      // A change in the span before may have repeated the start of this one.
      if (after < first && last <= upTo && offsetAt(first - lengthMs) === offsetAt(last)) return { last, ticks };
    }
    return undefined;
  }
}
