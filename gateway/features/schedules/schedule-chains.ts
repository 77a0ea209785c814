import { KeyedMutex } from "../../../bus/connection/keyed-mutex.js";
import type { EventLog } from "../../../bus/log/event-log.js";
import { scheduleEventsOf } from "../../../contracts/events/codec.js";
import { scheduleChainOf } from "../../../contracts/events/commit.js";
import type { ScheduleEvent } from "../../../contracts/events/schedule-events.js";
import { own } from "../../../contracts/values/json.js";
import { scheduleNotFound, schedulesOf } from "../../../engine/schedules/schedule.js";
import { NEW_SCHEDULE, type ScheduleFacts, stateAfter } from "../../../engine/schedules/ticks.js";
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
  async read(name: string): Promise<ScheduleFacts & { end: ChainEnd }> {
    const commit = this.isInForce(name) ? await this.log.last(scheduleChainOf(name)) : undefined;
    const state = (commit && stateAfter(scheduleEventsOf(commit))) ?? NEW_SCHEDULE;
    const lastRun = state.last && (await this.runs.latestOf(state.last));
    const { team, state: control } = this.control;
    const schedule = schedulesOf(team.manifest).get(name);
    const deployed = own(control.schedules, name);
    if (!schedule || !deployed) throw scheduleNotFound(name);
    const end = commit ? endOf(commit) : NO_CHAIN;
    return {
      schedule,
      deployed,
      state,
      lastRun,
      end,
      now: Date.now(),
      team: team.hash,
      doubtUntil: control.recovery?.until,
    };
  }

  /** Appends what `decide` makes of the latest facts, and decides again if another commit came first. */
  change(name: string, decide: (facts: ScheduleFacts) => ScheduleEvent[]): Promise<ScheduleFacts> {
    return this.mutex.run(name, async () => {
      for (;;) {
        // No tick may start under a schedule that a deploy has already replaced.
        await this.control.refreshShared();
        const { end, ...facts } = await this.read(name);
        const events = decide(facts);
        const state = stateAfter(events);
        if (!state) return facts;
        const chain = scheduleChainOf(name);
        if (!(await this.log.append(chain, linkTo(chain, end, events, facts.now), end.seq))) continue;
        this.onDecision(events);
        return { ...facts, state };
      }
    });
  }

  /** A caller's text must not become a subject. */
  private isInForce(name: string): boolean {
    return Object.hasOwn(this.control.state.schedules, name);
  }
}
