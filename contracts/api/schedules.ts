import { z } from "zod";
import { SkipReason } from "../events/schedule-events.js";
import { RUN_STATUSES } from "../runtime/run-status.js";
import { IdempotencyKey } from "../runtime/submission.js";
import { CatchUp, Overlap } from "../team/schedule.js";
import { type Declarations, NoInput } from "./declaration.js";
import { ADMISSION_ERRORS } from "./runs.js";

const ScheduledRun = z.object({
  runId: z.string(),
  tick: z.string(),
  by: z.string().optional().describe("The client that triggered it by hand."),
  status: z.enum([...RUN_STATUSES, "quarantined", "removed"]),
  code: z.string().optional().describe("Of the error that ended it."),
});
export type ScheduledRun = z.infer<typeof ScheduledRun>;

export const ScheduleView = z.object({
  name: z.string().describe('Its workflow\'s name, or "workflow.name" for a named one.'),
  workflow: z.string(),
  cron: z.string(),
  timeZone: z.string(),
  as: z.string(),
  catchUp: CatchUp,
  overlap: Overlap,
  state: z.enum(["scheduled", "paused"]),
  paused: z.object({ by: z.string(), reason: z.string().optional() }).optional(),
  next: z.string().optional().describe("The next tick. It is past while that tick waits, and absent during a pause."),
  last: ScheduledRun.optional(),
  skipped: z.number().describe("All the ticks that ever started no run."),
  lastSkip: z.object({ reason: SkipReason, from: z.string(), to: z.string(), count: z.number() }).optional(),
});
export type ScheduleView = z.infer<typeof ScheduleView>;

const OfSchedule = z.strictObject({ schedule: z.string().max(200) });
const Pause = z.object({ schedule: z.string(), paused: z.boolean() });

export const SCHEDULE_OPERATIONS = {
  "schedules.list": {
    route: "GET /v1/schedules",
    summary: "Shows each schedule's next and last run, and what it has skipped",
    needs: ["operate", "audit"],
    input: NoInput,
    output: z.object({ schedules: z.array(ScheduleView) }),
  },
  "schedules.pause": {
    route: "POST /v1/schedules/:schedule/pause",
    summary: "Skips a schedule's ticks until it is resumed. Its open runs go on",
    needs: ["operate"],
    input: OfSchedule.extend({ reason: z.string().max(2000).optional() }),
    output: Pause,
    errors: ["SCHEDULE_NOT_FOUND"],
  },
  "schedules.resume": {
    route: "POST /v1/schedules/:schedule/resume",
    summary: "Lets a paused schedule go on, from its next tick",
    needs: ["operate"],
    input: OfSchedule,
    output: Pause,
    errors: ["SCHEDULE_NOT_FOUND"],
  },
  "schedules.trigger": {
    route: "POST /v1/schedules/:schedule/trigger",
    summary: "Starts a schedule's run now, as the schedule's client",
    needs: ["operate"],
    repeatable: "with-key",
    input: OfSchedule.extend({ key: IdempotencyKey.optional() }),
    output: ScheduledRun.extend({ schedule: z.string() }),
    errors: ["SCHEDULE_NOT_FOUND", "SCHEDULE_BUSY", "RUN_REMOVED", ...ADMISSION_ERRORS],
  },
} as const satisfies Declarations;
