import { type TimeWindow, WEEKDAYS } from "../contracts/team/policy.js";
import { DAY_MS } from "../contracts/values/days.js";

const MINUTE_MS = 60_000;
const formats = new Map<string, Intl.DateTimeFormat>();

/** The zone's wall clock at an instant, as milliseconds of a calendar with no zone. */
export function wallClock(at: number, zone: string): number {
  const format = formats.get(zone) ?? new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
  formats.set(zone, format);
  const [, sign, hours, minutes] = /GMT([+-])(\d+):(\d+)/.exec(format.format(at)) ?? [];
  return sign ? at + Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS : at;
}

/** The first instant at which the zone's clock reaches a time. For a time that is skipped, that is the jump itself. */
export function instantOf(wall: number, zone: string): number {
  const byOffsetNear = (near: number): number => wall - (wallClock(near, zone) - near);
  let [reached, short] = [byOffsetNear(wall - DAY_MS), byOffsetNear(wall + DAY_MS)];
  const exact = [reached, short].find((at) => wallClock(at, zone) === wall);
  if (exact !== undefined) return exact;
  while (reached - short > 1) {
    const middle = Math.floor((reached + short) / 2);
    if (wallClock(middle, zone) >= wall) reached = middle;
    else short = middle;
  }
  return reached;
}

// Every task carries the day, and a zone's day turns only on a whole minute.
let lastDay = { minute: Number.NaN, zone: "", day: "" };

export function dayIn(at: number, zone: string): string {
  const minute = Math.floor(at / MINUTE_MS);
  if (minute !== lastDay.minute || zone !== lastDay.zone) {
    lastDay = { minute, zone, day: new Date(wallClock(at, zone)).toISOString().slice(0, 10) };
  }
  return lastDay.day;
}

export function startOfDay(day: string, zone: string): number {
  return instantOf(Date.parse(day), zone);
}

function weekdayOf(wall: number): (typeof WEEKDAYS)[number] | undefined {
  return WEEKDAYS[(new Date(wall).getUTCDay() + 6) % 7];
}

export function describeTime(at: number, zone: string): string {
  const wall = wallClock(at, zone);
  return `${weekdayOf(wall)} ${new Date(wall).toISOString().slice(0, 19).replace("T", " ")} ${zone}`;
}

function sinceMidnight(time: string): number {
  const [hours = 0, minutes = 0] = time.split(":").map(Number);
  return (hours * 60 + minutes) * MINUTE_MS;
}

export function isInWindow(at: number, { zone, days, from, to }: TimeWindow): boolean {
  const today = Math.floor(wallClock(at, zone) / DAY_MS) * DAY_MS;
  const opens = sinceMidnight(from);
  const closes = sinceMidnight(to) + (sinceMidnight(to) <= opens ? DAY_MS : 0);
  return [today - DAY_MS, today].some(
    (day) =>
      days.some((name) => name === weekdayOf(day)) &&
      instantOf(day + opens, zone) <= at &&
      at < instantOf(day + closes, zone),
  );
}
