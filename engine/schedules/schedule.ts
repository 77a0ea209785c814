import { type BureauError, codedError, type Failure, isBureauError, toFailure } from "../../contracts/errors/errors.js";
import type { CommandOf } from "../../contracts/events/commands.js";
import type { DeployedSchedule, Firing } from "../../contracts/events/schedule-events.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import type { ScheduleSpec } from "../../contracts/team/schedule.js";
import { hashOf, own } from "../../contracts/values/json.js";
import { dayIn } from "../clock.js";
import { render } from "../expressions.js";
import { memoize } from "../memo.js";
import { type Timetable, timetableFor } from "./timetable.js";

/** A schedule with its defaults filled in. */
export interface Schedule extends Required<Omit<ScheduleSpec, "catchUpWithin">>, Pick<ScheduleSpec, "catchUpWithin"> {
  workflow: string;
}

export function scheduleOf({ settings }: Manifest, workflow: string, spec: ScheduleSpec): Schedule {
  return {
    ...spec,
    workflow,
    name: spec.name ? `${workflow}.${spec.name}` : workflow,
    timeZone: spec.timeZone ?? settings.timeZone,
    overlap: spec.overlap ?? (spec.catchUp === "all" ? "wait" : "skip"),
  };
}

export const schedulesOf = memoize((manifest: Manifest): Map<string, Schedule> => {
  const schedules = Object.entries(manifest.workflows).flatMap(([workflow, { schedule = [] }]) =>
    [schedule].flat().map((spec) => scheduleOf(manifest, workflow, spec)),
  );
  return new Map(schedules.map((schedule) => [schedule.name, schedule]));
});

export function scheduleNotFound(name: string): BureauError {
  return codedError("SCHEDULE_NOT_FOUND", `No schedule is called ${JSON.stringify(name)}.`);
}

export const timetableOf = memoize(
  ({ cron, timeZone }: Pick<Schedule, "cron" | "timeZone">): Timetable => timetableFor(cron, timeZone),
);

/** What a deploy records. A schedule that is new or changed has no ticks before `now`. */
export function deploySchedules(
  manifest: Manifest,
  before: Record<string, DeployedSchedule>,
  now: number,
): Record<string, DeployedSchedule> | undefined {
  const deployed = [...schedulesOf(manifest)].map(([name, schedule]): [string, DeployedSchedule] => {
    const hash = hashOf(schedule);
    const known = own(before, name);
    if (known?.hash === hash) return [name, known];
    const replaced = known && { cron: known.cron, timeZone: known.timeZone, since: known.since };
    return [name, { hash, cron: schedule.cron, timeZone: schedule.timeZone, since: now, replaced }];
  });
  return deployed.length > 0 ? Object.fromEntries(deployed) : undefined;
}

/** What the expressions in a schedule's input see. */
export function tickVariables({ timeZone }: Schedule, tick: number): { tick: { time: string; day: string } } {
  return { tick: { time: new Date(tick).toISOString(), day: dayIn(tick, timeZone) } };
}

function inputOf(schedule: Schedule, tick: number): { input: unknown; refusal?: Failure } {
  try {
    return { input: render(schedule.input, tickVariables(schedule, tick)) };
  } catch (error) {
    if (!isBureauError(error)) throw error;
    return { input: null, refusal: toFailure(error) };
  }
}

/** Starts the run that a firing names. Whoever triggered it asked for the work, and so may not approve it. */
export function submitCommandOf(
  schedule: Schedule,
  { tick, by }: Firing,
  { attributes, seed }: Pick<CommandOf<"submit">["payload"], "attributes" | "seed">,
): CommandOf<"submit"> {
  const { name, workflow, as: client } = schedule;
  const { input, refusal } = inputOf(schedule, tick);
  const key = `schedule:${name}:${new Date(tick).toISOString()}`;
  return {
    type: "submit",
    // With `acceptedAt`, a run that starts only after a restore still meets the doubt.
    data: { workflow, client, schedule: { schedule: name, tick, by }, acceptedAt: tick, refusal },
    payload: { key, input, labels: { schedule: name }, attributes, seed, requesters: by ? [by] : undefined },
  };
}
