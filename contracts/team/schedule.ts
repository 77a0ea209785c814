import { z } from "zod";
import { Duration, Name, TimeZone } from "../values/primitives.js";

export const CatchUp = z.enum(["latest", "all", "none"]);
export const Overlap = z.enum(["skip", "wait", "allow"]);

export const ScheduleSpec = z
  .strictObject({
    /** Tells a workflow's schedules apart. */
    name: Name.optional(),
    /** Five fields, or six with seconds first. Or "@every" and a duration. */
    cron: z.string(),
    /** The team's by default. */
    timeZone: TimeZone.optional(),
    /** The client whose runs these are. */
    as: Name,
    /** Its expressions see `tick.time` and `tick.day`. */
    input: z.unknown().default({}),
    /** Which of the ticks that an outage missed still start. */
    catchUp: CatchUp.default("latest"),
    /** A missed tick that is older than this never starts. */
    catchUpWithin: Duration.optional(),
    /** What a tick does while the last run is open. "skip" by default, and "wait" where all ticks are caught up. */
    overlap: Overlap.optional(),
  })
  .refine(({ catchUp, overlap }) => catchUp !== "all" || overlap !== "skip", {
    path: ["overlap"],
    message: 'would skip the ticks that `catchUp: all` starts. Use "wait" or "allow"',
  })
  .refine(({ catchUp, catchUpWithin }) => catchUp !== "none" || !catchUpWithin, {
    path: ["catchUpWithin"],
    message: "has no use with `catchUp: none`",
  });
export type ScheduleSpec = z.infer<typeof ScheduleSpec>;

export const ScheduleSpecs = z.union([ScheduleSpec, z.array(ScheduleSpec)], "give a schedule, or a list of them");
