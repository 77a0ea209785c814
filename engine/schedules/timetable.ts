import { Cron, type CronOptions, CronPattern } from "croner";
import { DAY_MS } from "../../contracts/values/days.js";
import { millisOfSpan } from "../../contracts/values/spans.js";
import { instantOf, wallClock } from "../clock.js";

/** With "no-wildcard", `30 1,13 * * *` is two times of day, which fire once each when the clocks change. */
const DIALECT = { mode: "5-or-6-parts", fixedTimeRule: "no-wildcard" } satisfies CronOptions;

/** The instants at which a schedule fires. It reads no clock. */
export interface Timetable {
  /** The first tick after a time, or infinity. */
  after(time: number): number;
  /** The earliest of the last `count` ticks up to a time. */
  lastUpTo(time: number, count?: number): number;
  /** The ticks after one time and up to another. */
  count(after: number, upTo: number): number;
}

/** Throws for a pattern that is not one. "@every 90m" counts from 1970, whatever the zone. */
export function timetableFor(pattern: string, zone: string): Timetable {
  const [, interval] = /^@every\s+(.*)/i.exec(pattern.trim()) ?? [];
  if (interval === undefined) return new CronTimetable(pattern, zone);
  const everyMs = millisOfSpan(interval) ?? 0;
  if (everyMs < 1000) throw new Error('give "@every" a duration of at least 1s, as in "@every 90m"');
  const ticksUpTo = (time: number): number => Math.floor(time / everyMs);
  return {
    after: (time) => (ticksUpTo(time) + 1) * everyMs,
    lastUpTo: (time, count = 1) => (ticksUpTo(time) - count + 1) * everyMs,
    count: (after, upTo) => Math.max(0, ticksUpTo(upTo) - ticksUpTo(after)),
  };
}

class CronTimetable implements Timetable {
  private readonly cron: Cron;
  /** Times of day are found on the wall clock and placed here, since Croner drops one that a jump to midnight skips. */
  private readonly isTimesOfDay: boolean;
  /** A day, an hour and a minute, each with the ticks that it has if it has any. */
  private readonly spans: Array<[lengthMs: number, ticks: number]>;

  constructor(
    pattern: string,
    private readonly zone: string,
  ) {
    // First, since `Cron` would also take a date.
    const { second, minute, hour, isFixedTime } = new CronPattern(pattern, zone, DIALECT);
    const sizeOf = (field: number[]): number => field.filter(Boolean).length;
    this.isTimesOfDay = isFixedTime;
    this.cron = new Cron(pattern, { ...DIALECT, ...(isFixedTime ? { utcOffset: 0 } : { timezone: zone }) });
    this.spans = [
      [DAY_MS, sizeOf(hour) * sizeOf(minute) * sizeOf(second)],
      [3_600_000, sizeOf(minute) * sizeOf(second)],
      [60_000, sizeOf(second)],
    ];
  }

  after(time: number): number {
    if (!this.isTimesOfDay) return this.cron.nextRun(new Date(time))?.getTime() ?? Number.POSITIVE_INFINITY;
    for (let wall = this.cron.nextRun(new Date(wallClock(time, this.zone))); wall; wall = this.cron.nextRun(wall)) {
      const tick = instantOf(wall.getTime(), this.zone);
      if (tick > time) return tick;
    }
    return Number.POSITIVE_INFINITY;
  }

  lastUpTo(time: number, count = 1): number {
    let tick = time + 1;
    for (let left = count; left > 0 && Number.isFinite(tick); left--) tick = this.before(tick);
    return tick;
  }

  /** It takes a step for each day, and not for each tick. */
  count(after: number, upTo: number): number {
    let count = 0;
    for (let counted = after, tick = this.after(counted); tick <= upTo; tick = this.after(counted)) {
      const { last, ticks } = this.wholeSpanAround(tick, counted, upTo) ?? { last: tick, ticks: 1 };
      count += ticks;
      counted = last;
    }
    return count;
  }

  private before(time: number): number {
    const previous = (from: number): number | undefined => this.cron.previousRuns(1, new Date(from))[0]?.getTime();
    if (!this.isTimesOfDay) return previous(time) ?? Number.NEGATIVE_INFINITY;
    // In a repeated hour, the clock has shown later times than it does now.
    const furthest = Math.max(wallClock(time, this.zone), wallClock(time - DAY_MS, this.zone) + DAY_MS);
    for (let wall = previous(furthest); wall !== undefined; wall = previous(wall)) {
      const tick = instantOf(wall, this.zone);
      if (tick < time) return tick;
    }
    return Number.NEGATIVE_INFINITY;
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
