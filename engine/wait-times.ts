import { codedError } from "../contracts/errors/errors.js";
import { LIMITS } from "../contracts/values/limits.js";
import { millisOfSpan, SPAN_WANTED } from "../contracts/values/spans.js";
import { instantOf } from "./clock.js";

const TIME =
  /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T ]*(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?\s*(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
/** Any smaller number is more likely to count seconds, and would end the wait at once. */
const EPOCH_MS_MIN = 1e11;

function withinLimit(at: number, now: number, subject: string): number {
  if (at - now > LIMITS.waitMs) throw codedError("INPUT_INVALID", `${subject} is more than 10 years away.`);
  return Math.max(now, Math.ceil(at));
}

/** When a duration that starts now ends. One that is worked out may have run out already. */
export function endOfSpan(span: unknown, now: number, subject: string): number {
  const millis = millisOfSpan(span);
  if (millis !== undefined) return withinLimit(now + millis, now, subject);
  throw codedError("INPUT_INVALID", `${subject} must be ${SPAN_WANTED}.`);
}

/** A day or a time with no offset is on the zone's clock. */
export function instantIn(time: unknown, zone: string): number | undefined {
  if (typeof time === "number") return time >= EPOCH_MS_MIN ? time : undefined;
  const parts = typeof time === "string" && TIME.exec(time.normalize("NFKC").trim());
  if (!parts) return undefined;
  const [month, day, hour, minute, second] = parts.slice(2, 7).map((part = "") => part.padStart(2, "0"));
  const [fraction = "", offset] = parts.slice(7);
  const written = `${parts[1]}-${month}-${day}T${hour}:${minute}:${second}`;
  const wall = new Date(`${written}${fraction}Z`);
  if (!wall.toJSON()?.startsWith(written)) return undefined;
  if (offset === undefined) return instantOf(wall.getTime(), zone);
  const [, sign = "+", hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  return wall.getTime() - Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

export const TIME_WANTED = 'a day or a time with its year first, such as "2030-06-30T09:00:00+08:00"';

export function endOfSleep(sleep: { for?: unknown; until?: unknown }, now: number, zone: string, step: string): number {
  if ("for" in sleep) return endOfSpan(sleep.for, now, `The sleep of ${step}`);
  const at = instantIn(sleep.until, zone);
  if (at !== undefined) return withinLimit(at, now, `The end of ${step}`);
  throw codedError("INPUT_INVALID", `Step ${step} must be given a duration, or ${TIME_WANTED}.`);
}
