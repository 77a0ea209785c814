import { addDays } from "../../../contracts/values/days.js";
/** One move on the calendar. A `term` of months ends on the day before its anniversary. */
export type CalendarStep =
  | { unit: "day" | "workday" | "month" | "term"; count: number }
  | { unit: "dayOfNextMonth"; day: number }
  | { unit: "dayOfNextYear"; monthDay: string };

export function formatDay(year: number, month: number, day: number): string {
  return `${year}-${String(month).padStart(2, "0")}-${String(day).padStart(2, "0")}`;
}

export function daysInMonth(year: number, month: number): number {
  return new Date(Date.UTC(year, month, 0)).getUTCDate();
}

function parts(day: string): [year: number, month: number, day: number] {
  return [Number(day.slice(0, 4)), Number(day.slice(5, 7)), Number(day.slice(8))];
}

function addMonths(from: string, count: number): string {
  const [fromYear, fromMonth, day] = parts(from);
  const months = fromYear * 12 + fromMonth - 1 + count;
  const [year, month] = [Math.floor(months / 12), (months % 12) + 1];
  return formatDay(year, month, Math.min(day, daysInMonth(year, month)));
}

function addWorkdays(from: string, count: number): string {
  let day = from;
  for (let left = count; left > 0; ) {
    day = addDays(day, 1);
    if (new Date(day).getUTCDay() % 6 !== 0) left--;
  }
  return day;
}

/** The result may be impossible, as the 31st of next month can be. */
export function applyStep(day: string, step: CalendarStep): string {
  switch (step.unit) {
    case "day":
      return addDays(day, step.count);
    case "workday":
      return addWorkdays(day, step.count);
    case "month":
      return addMonths(day, step.count);
    case "term": {
      const anniversary = addMonths(day, step.count);
      // A year from 29 February has no anniversary, and runs to the end of that month.
      return anniversary.slice(8) === day.slice(8) ? addDays(anniversary, -1) : anniversary;
    }
    case "dayOfNextMonth":
      return addMonths(day, 1).slice(0, 8) + String(step.day).padStart(2, "0");
    case "dayOfNextYear":
      return `${parts(day)[0] + 1}-${step.monthDay}`;
  }
}
