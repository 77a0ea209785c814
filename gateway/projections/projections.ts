import type { BureauError } from "../../contracts/errors/errors.js";
import type { Run } from "../../engine/run/run.js";
import { AuditIndex } from "./audit-index.js";
import type { Projection } from "./projection.js";
import { Ratings } from "./ratings.js";
import type { ReadModel } from "./read-model.js";
import { RunList } from "./run-list.js";
import type { ScheduleProjection } from "./schedule-projection.js";

/** What a gateway derives from the log. Each file has its own cursor, so one can be rebuilt without the other. */
export class Projections {
  readonly runs: RunList;
  readonly ratings: Ratings;
  readonly audit: AuditIndex;
  readonly all: Projection[];

  constructor(
    readonly schedule: ScheduleProjection,
    readonly readModel: ReadModel,
  ) {
    this.all = [schedule, readModel];
    this.runs = new RunList(readModel);
    this.ratings = new Ratings(readModel);
    this.audit = new AuditIndex(readModel, () => this.each("scrub"));
  }

  get fault(): BureauError | undefined {
    return this.schedule.fault ?? this.readModel.fault;
  }

  each(action: "flush" | "scrub" | "close"): void {
    for (const projection of this.all) projection[action]();
  }

  /** For a run that is listed already, ahead of the feed. */
  update(run: Run): void {
    this.schedule.update(run);
    this.readModel.update(run);
  }

  /** For a run that is listed already. The feed does the same for one that is not. */
  quarantine(runId: string): void {
    if (this.audit.hasRun(runId)) for (const projection of this.all) projection.quarantine(runId);
  }
}
