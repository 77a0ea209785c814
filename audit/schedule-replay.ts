import { messageOf } from "../contracts/errors/errors.js";
import { scheduleBasisOf, scheduleEventsOf } from "../contracts/events/codec.js";
import { type StoredEvent, scheduleOfChain } from "../contracts/events/commit.js";
import type { ScheduleEvent, ScheduleState } from "../contracts/events/schedule-events.js";
import type { Manifest } from "../contracts/team/manifest.js";
import { scheduleNotFound, schedulesOf } from "../engine/schedules/schedule.js";
import { decideSchedule, NEW_SCHEDULE, stateAfter } from "../engine/schedules/ticks.js";
import { type Divergence, mismatchOf } from "./divergence.js";

/** Takes each decision of one schedule again, from the state that the one before it left. */
export class ScheduleReplay {
  readonly name: string;
  decisions = 0;
  /** Those whose state is unknown, as when a filter left out the commit before. */
  notReplayed = 0;
  private state: ScheduleState | undefined = NEW_SCHEDULE;
  private n = 0;

  constructor(
    private readonly chain: string,
    private readonly definitions: (hash: string) => Manifest,
  ) {
    this.name = scheduleOfChain(chain);
  }

  /** Takes the events of the next commit that the record holds. */
  add(stored: StoredEvent[]): Divergence | undefined {
    const { chain, name: schedule } = this;
    const n = stored[0]?.n ?? 0;
    const before = n === this.n + 1 ? this.state : undefined;
    this.n = n + stored.length - 1;
    this.state = undefined;
    this[before ? "decisions" : "notReplayed"]++;
    try {
      const events = scheduleEventsOf({ chain, events: stored });
      // The record goes on from what it says, and so does the replay.
      this.state = stateAfter(events);
      const mismatch = before && mismatchOf(events, () => this.decideAgain(before, stored));
      return mismatch && { schedule, ...mismatch };
    } catch (error) {
      return { schedule, n, message: messageOf(error) };
    }
  }

  private decideAgain(state: ScheduleState, events: StoredEvent[]): ScheduleEvent[] {
    const basis = scheduleBasisOf({ events });
    if (!basis || !events[0]) throw new Error("the decision lacks its inputs.");
    const { command, answers, team } = basis;
    const schedule = schedulesOf(this.definitions(team)).get(this.name);
    if (!schedule) throw scheduleNotFound(this.name);
    return decideSchedule({ ...answers, schedule, state, team, now: events[0].at }, command).events;
  }
}
