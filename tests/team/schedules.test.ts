import { expect, test } from "vitest";
import { AlertSettings, kindsOf } from "../../contracts/team/alerts.js";
import { testTeam } from "../../testkit/index.js";
import { mistakesIn, shopWith } from "./folders.js";

const workflow = (schedule) => ({
  "workflows/digest.yaml": `input: { day: string }\nsteps: {}\nschedule:\n${schedule}\n`,
});
const one = ({ cron = '"0 9 * * MON"', as = "admin", input = '{ day: "${tick.day}" }', more = "" }) =>
  `  cron: ${cron}\n  as: ${as}\n  input: ${input}\n  ${more}`;
const named = (name) => `  - { ${name} cron: "@daily", as: admin, input: { day: x } }\n`;

test.each([
  ["a sound schedule", one({}), undefined],
  ["a field out of range", one({ cron: '"61 * * * *"' }), /:4 CRON_INVALID .*61/],
  ["seven fields", one({ cron: '"0 0 0 1 1 * 2099"' }), /:4 CRON_INVALID .*write five fields/],
  ["a date", one({ cron: '"2099-01-01T00:00:00"' }), /:4 CRON_INVALID/],
  ["a day that never comes", one({ cron: '"0 0 30 2 *"' }), /:4 CRON_INVALID .*never fires/],
  ["an unknown client", one({ as: "nobody" }), /:5 CLIENT_NOT_FOUND/],
  ["a client without the grant", one({ as: "auditor" }), /:5 GRANT_MISSING .*role auditor/],
  ["an input of the wrong type", one({ input: "{ day: 3 }" }), /:6 INPUT_INVALID .*day/],
  ["an unknown variable", one({ input: '{ day: "${tick.date}" }' }), /:6 FIELD_UNKNOWN .*time, day/],
  ["a bad zone", one({ more: "timeZone: Mars/Olympus" }), /:7 DEFINITION_INVALID .*time zone/],
  ["a bad policy", one({ more: "overlap: queue" }), /:7 DEFINITION_INVALID .*"wait"/],
  ["policies at odds", one({ more: "overlap: skip\n  catchUp: all" }), /:7 DEFINITION_INVALID .*would skip/],
  ["an unknown key", one({ more: "timezone: UTC" }), /:7 DEFINITION_INVALID .*timeZone/],
  ["one of several without a name", named("name: a,") + named(""), /:5 DEFINITION_INVALID .*needs a name/],
  ["a name used twice", named("name: a,") + named("name: a,"), /:5 NAME_TAKEN/],
])("the check of %s", async (_, schedule, expected) => {
  const mistakes = await mistakesIn(shopWith(workflow(schedule)));
  expect(mistakes).toEqual(expected ? [expect.stringMatching(new RegExp(`^digest.yaml${expected.source}`))] : []);
});

const teamWith = (schedule, steps = {}, now = "2026-03-06T12:00Z") =>
  testTeam(
    {
      name: "t",
      knowledge: false,
      timeZone: "America/New_York",
      workflows: { job: { schedule, steps, output: "${input}" } },
    },
    { now },
  );

test("the test kit starts the runs that fall due, in the team's zone, each at its tick", async () => {
  const team = await teamWith([
    { name: "daily", cron: "30 2 * * *", as: "admin", input: { at: "${tick.time}", day: "${tick.day}" } },
    { name: "weekly", cron: "0 9 * * MON", timeZone: "Asia/Shanghai", as: "admin" },
  ]);
  await team.advance("3d");
  expect(team.scheduled("job.daily").map(({ output }) => output)).toEqual([
    { at: "2026-03-07T07:30:00.000Z", day: "2026-03-07" },
    { at: "2026-03-08T07:00:00.000Z", day: "2026-03-08" },
    { at: "2026-03-09T06:30:00.000Z", day: "2026-03-09" },
  ]);
  const tick = "2026-03-09T01:00:00.000Z";
  expect(team.scheduled("job.weekly")).toMatchObject([{ startedAt: tick, schedule: { name: "job.weekly", tick } }]);
  expect(team.scheduled()).toHaveLength(4);
  expect(() => team.scheduled("job")).toThrow(/No schedule/);
});

test("the test kit skips ticks while a run waits for a person", async () => {
  const team = await teamWith({ cron: "0 * * * *", as: "admin" }, { check: { review: {} } });
  await team.advance("3h");
  await team.review(team.scheduled()[0].reviews[0].id, { action: "approve" });
  await team.advance("1h");
  expect(team.scheduled().map(({ schedule }) => schedule.tick.slice(11, 16))).toEqual(["13:00", "16:00"]);
});

test("a channel that lists no kinds hears of schedules, and one that lists them gets only those", () => {
  const channel = { type: "webhook", urlEnv: "URL" };
  const { channels } = AlertSettings.parse({ channels: { any: channel, few: { ...channel, kinds: ["denied"] } } });
  expect(channels.any.kinds).not.toContain("schedule_failed");
  expect(kindsOf(channels.any)).toEqual(expect.arrayContaining(["schedule_failed", "schedule_skipped"]));
  expect(kindsOf(channels.few)).toEqual(["denied"]);
});
