import { KeyedMutex } from "../../../bus/connection/keyed-mutex.js";
import type { EventLog } from "../../../bus/log/event-log.js";
import { scheduleEventsOf } from "../../../contracts/events/codec.js";
import { scheduleChainOf } from "../../../contracts/events/commit.js";
import type { ScheduleCommand, ScheduleEvent } from "../../../contracts/events/schedule-events.js";
import { own } from "../../../contracts/values/json.js";
import type { Run } from "../../../engine/run/run.js";
import { type Schedule, scheduleNotFound, schedulesOf } from "../../../engine/schedules/schedule.js";
import {
  decideSchedule,
  lastRunOf,
  NEW_SCHEDULE,
  type ScheduleFacts,
  stateAfter,
} from "../../../engine/schedules/ticks.js";
import { type ChainEnd, endOf, linkTo, NO_CHAIN } from "../../control/chains.js";
import type { ControlLog } from "../../control/control-log.js";
import type { ScheduledRuns } from "./scheduled-runs.js";

/** Each schedule has a chain of its own. Whoever appends to it first has decided for all gateways. */
export class ScheduleChains {
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly log: EventLog,
    private readonly control: ControlLog,
    private readonly runs: ScheduledRuns,
    private readonly onDecision: (events: ScheduleEvent[]) => void,
  ) {}

  /** Only the chain's last commit is read, however long it is. */
  async read(name: string): Promise<ScheduleFacts & { end: ChainEnd; run?: Run }> {
    const commit = this.isInForce(name) ? await this.log.last(scheduleChainOf(name)) : undefined;
    const state = (commit && stateAfter(scheduleEventsOf(commit))) ?? NEW_SCHEDULE;
    const run = state.last && (await this.runs.latestOf(state.last));
    const { team, state: control } = this.control;
    const schedule = schedulesOf(team.manifest).get(name);
    const deployed = own(control.schedules, name);
    if (!schedule || !deployed) throw scheduleNotFound(name);
    const end = commit ? endOf(commit) : NO_CHAIN;
    return {
      schedule,
      deployed,
      state,
      run,
      lastRun: lastRunOf(run),
      end,
      now: Date.now(),
      team: team.hash,
      doubtUntil: control.recovery?.until,
    };
  }

  /** Decides on the latest facts, and again if another commit came first. `admit` may refuse, without a record. */
  execute(
    name: string,
    command: ScheduleCommand,
    admit = (_: Schedule): void => {},
  ): Promise<ScheduleFacts & { isChange: boolean }> {
    return this.mutex.run(name, async () => {
      for (;;) {
        // No tick may start under a schedule that a deploy has already replaced.
        await this.control.refreshShared();
        const { end, ...facts } = await this.read(name);
        admit(facts.schedule);
        const { events, basis } = decideSchedule(facts, command);
        const state = stateAfter(events);
        if (!state) return { ...facts, isChange: false };
        const chain = scheduleChainOf(name);
        if (!(await this.log.append(chain, linkTo(chain, end, events, facts.now, basis), end.seq))) continue;
        this.onDecision(events);
        return { ...facts, state, isChange: true };
      }
    });
  }

  /** A caller's text must not become a subject. */
  private isInForce(name: string): boolean {
    return Object.hasOwn(this.control.state.schedules, name);
  }
}
