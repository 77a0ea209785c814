import { z } from "zod";
import { message } from "./message.js";

const text = z.string();
const number = z.number();

/** A schedule's times. Only those after `since`, by the broker's clock, are its ticks. */
const Timing = z.object({ cron: text, timeZone: text, since: number });

/** A schedule as a deploy left it. `hash` tells whether the next deploy changes it. */
export const DeployedSchedule = Timing.extend({ hash: text, replaced: Timing.optional() });
export type DeployedSchedule = z.infer<typeof DeployedSchedule>;

/** Why a run was started. `by` is the client that triggered it by hand, at the time `tick`. */
export const ScheduleOrigin = z.object({ schedule: text, tick: number, by: text.optional() });
export type ScheduleOrigin = z.infer<typeof ScheduleOrigin>;

/** The word that a run is to start, with all that any gateway needs to start it. `team` is the manifest's hash. */
export const Firing = ScheduleOrigin.extend({ run: text, team: text });
export type Firing = z.infer<typeof Firing>;

export const SkipReason = z.enum(["missed", "overlap", "paused", "changed", "restored"]);
export type SkipReason = z.infer<typeof SkipReason>;

/** Ticks in a row that start no run, from the first to the last. */
const Skip = z.object({ reason: SkipReason, from: number, to: number, count: number });
export type Skip = z.infer<typeof Skip>;

const ScheduleState = z.object({
  /** Each tick up to this time has been fired or skipped. */
  through: number,
  last: Firing.optional(),
  skipped: number,
  /** The latest ticks in a row that were skipped for one reason. */
  lastSkip: Skip.optional(),
  pausedBy: text.optional(),
});
const PauseNote = z.object({ reason: text.optional() });
export type ScheduleState = z.infer<typeof ScheduleState> & z.infer<typeof PauseNote>;

const schedule = text;

/** The events of a schedule's own chain. */
export const ScheduleEvent = z.discriminatedUnion("type", [
  message("schedule.fired", Firing.shape),
  // Unless it `goesOn`, the tick before these was not skipped for the same reason.
  message("schedule.skipped", { schedule, ...Skip.shape, goesOn: z.boolean() }),
  message(["schedule.paused", "schedule.resumed"], { schedule, by: text }),
  // Ends each commit, so that the last one says all that the next needs.
  message("schedule.stands", ScheduleState.shape, PauseNote),
]);
export type ScheduleEvent = z.infer<typeof ScheduleEvent>;

/** What may be asked of a schedule. The commit that follows records it as its cause. */
export const ScheduleCommand = z.discriminatedUnion("type", [
  message("tick", {}),
  message("pause", { by: text }, PauseNote),
  message("resume", { by: text }),
  message("trigger", { by: text, run: text }),
]);
export type ScheduleCommand = z.infer<typeof ScheduleCommand>;

/** What a decision learns from outside the schedule's chain and its team. Its commit records this as its facts. */
export const ScheduleAnswers = z.object({
  deployed: DeployedSchedule.pick({ since: true, replaced: true }),
  /** The schedule's last run, or the latest retry of that. Absent once it is removed. */
  lastRun: z.object({ id: text, isOpen: z.boolean(), endedAt: number.optional() }).optional(),
  /** The log may lack the runs of ticks up to this time. */
  doubtUntil: number.optional(),
});
export type ScheduleAnswers = z.infer<typeof ScheduleAnswers>;
