import { expect, test } from "vitest";
import { timetableFor } from "../../../engine/schedules/timetable.js";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

function ticksOf(timetable, after, upTo) {
  const ticks = [];
  for (let tick = timetable.after(after); tick <= upTo; tick = timetable.after(tick)) ticks.push(tick);
  return ticks;
}

test.each([
  ["a skipped time of day, at the jump", "30 2 * * *", "America/New_York", "2026-03-08T00:00Z", ["07:00", "06:30"]],
  ["a repeated time of day, once", "30 1 * * *", "America/New_York", "2026-11-01T00:00Z", ["05:30", "06:30"]],
  ["each of two times of day, once", "30 1,9 * * *", "America/New_York", "2026-11-01T00:00Z", ["05:30", "14:30"]],
  ["hourly through a skipped hour", "0 * * * *", "America/New_York", "2026-03-08T05:30Z", ["06:00", "07:00", "08:00"]],
  ["hourly through a repeated hour", "0 * * * *", "America/New_York", "2026-11-01T04:30Z", ["05:00", "06:00", "07:00"]],
  ["a time that a jump to midnight skips", "30 23 * * *", "America/Nuuk", "2026-03-28T12:00Z", ["01:00", "00:30"]],
  ["in a skipped half hour", "15 2 * * *", "Australia/Lord_Howe", "2026-10-03T00:00Z", ["15:30", "15:15"]],
  ["in a repeated half hour", "45 1 * * *", "Australia/Lord_Howe", "2026-04-04T00:00Z", ["14:45", "15:15"]],
])("fires %s", (_, cron, zone, from, expected) => {
  const ticks = ticksOf(timetableFor(cron, zone), Date.parse(from), Date.parse(from) + 2 * DAY);
  expect(ticks.slice(0, expected.length).map((tick) => new Date(tick).toISOString().slice(11, 16))).toEqual(expected);
});

test("counts a year of seconds in a few hundred steps", () => {
  const timetable = timetableFor("* * * * * *", "Australia/Lord_Howe");
  const after = timetable.after.bind(timetable);
  let steps = 0;
  timetable.after = (time) => (++steps < 2000 ? after(time) : expect.unreachable("too many steps"));
  const from = Date.parse("2026-01-01T03:04:05.678Z");
  expect(timetable.count(from, from + 365 * DAY)).toBe(365 * 86_400);
});

/** Days on which the clocks change, with a zone in which they never do. */
const CHANGES = {
  "America/New_York": ["2026-03-08", "2026-11-01"],
  "Europe/London": ["2026-03-29", "2026-10-25"],
  "Australia/Lord_Howe": ["2026-04-04", "2026-10-03"],
  "Pacific/Chatham": ["2026-04-04", "2026-09-26"],
  "America/Santiago": ["2026-04-05", "2026-09-06"],
  "America/Havana": ["2026-03-08", "2026-11-01"],
  "America/Nuuk": ["2026-03-29", "2026-10-25"],
  "Antarctica/Troll": ["2026-03-29", "2026-10-25"],
  "Asia/Kathmandu": ["2026-06-01"],
};

/** Each minute of three days, with what the zone's clock shows then. It shares nothing with the library or the engine. */
function minutesAround(day, timeZone) {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });
  const minutes = [];
  for (let at = Date.parse(day) - DAY; at < Date.parse(day) + 2 * DAY; at += 15 * MINUTE) {
    const wall = Date.parse(`${format.format(at).replace(" ", "T")}Z`);
    for (let past = 0; past < 15 * MINUTE; past += MINUTE) minutes.push({ at: at + past, wall: wall + past });
  }
  return minutes;
}

/** A time of day fires when the clock first reaches or passes it. Any other pattern fires whenever the clock shows it. */
function oracle(minutes, matches, isTimeOfDay) {
  let reached = minutes[0].wall - MINUTE;
  return minutes.flatMap(({ at, wall }) => {
    let isPassed = false;
    for (; reached < wall; reached += MINUTE) isPassed ||= matches(new Date(reached + MINUTE));
    return (isTimeOfDay ? isPassed : matches(new Date(wall))) ? at : [];
  });
}

test("agrees with a walk along the clock, for seeded patterns across zones and changes of the clocks", () => {
  let seed = Number(process.env.SIMULATION_SEED ?? 1);
  const below = (bound) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % bound;
  };
  const fieldOf = (size, likely) => {
    const pick = () => (below(4) ? likely[below(likely.length)] : below(size));
    const [low, high] = [pick(), pick()].sort((a, b) => a - b);
    const step = 2 + below(size / 2);
    const fields = [
      [`${low}`, (value) => value === low],
      [`${low},${high}`, (value) => value === low || value === high],
      [`${low}-${high}`, (value) => low <= value && value <= high],
      [`*/${step}`, (value) => value % step === 0],
      [size === 24 ? "*" : "*/10", (value) => size === 24 || value % 10 === 0],
    ];
    return fields[below(fields.length)];
  };
  let compared = 0;
  for (const [zone, day] of Object.entries(CHANGES).flatMap(([zone, days]) => days.map((day) => [zone, day]))) {
    const minutes = minutesAround(day, zone);
    for (let round = 0; round < 6; round++) {
      const [[minute, hasMinute], [hour, hasHour]] = [fieldOf(60, [0, 15, 30, 45]), fieldOf(24, [0, 1, 2, 3, 23])];
      const weekday = [undefined, undefined, 0, 6][below(4)];
      const cron = `${minute} ${hour} * * ${weekday ?? "*"}`;
      const matches = (wall) =>
        hasMinute(wall.getUTCMinutes()) &&
        hasHour(wall.getUTCHours()) &&
        (weekday ?? wall.getUTCDay()) === wall.getUTCDay();
      const after = minutes[0].at + below(20 * HOUR);
      const upTo = minutes.at(-1).at - below(20 * HOUR);
      const all = oracle(minutes, matches, !`${minute}${hour}`.includes("*"));
      const expected = all.filter((tick) => after < tick && tick <= upTo);
      const timetable = timetableFor(cron, zone);
      const what = `${cron} in ${zone} around ${day}`;
      expect(ticksOf(timetable, after, upTo), what).toEqual(expected);
      expect(timetable.count(after, upTo), what).toBe(expected.length);
      // From anywhere, as a gateway that starts within a repeated hour does.
      for (const tick of expected.length > 1 ? [1, 2, 3].map(() => 1 + below(expected.length - 1)) : []) {
        const between = expected[tick - 1] + below(expected[tick] - expected[tick - 1]);
        expect([timetable.lastUpTo(between), timetable.after(between)], what).toEqual(
          expected.slice(tick - 1, tick + 1),
        );
      }
      if (expected.length > 0) expect(timetable.lastUpTo(upTo, expected.length), what).toBe(expected[0]);
      compared += expected.length;
    }
  }
  expect(compared).toBeGreaterThan(1000);
});
