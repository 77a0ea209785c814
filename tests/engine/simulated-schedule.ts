import assert from "node:assert";
import { EMPTY_CHAIN, seal } from "../../audit/chain.js";
import { hasCode } from "../../contracts/errors/errors.js";
import { type StoredEvent, scheduleChainOf } from "../../contracts/events/commit.js";
import type { Firing, ScheduleCommand } from "../../contracts/events/schedule-events.js";
import { deploySchedules, schedulesOf, submitCommandOf } from "../../engine/schedules/schedule.js";
import { decideSchedule, lastRunOf, NEW_SCHEDULE, nextTick, stateAfter } from "../../engine/schedules/ticks.js";
import { Case } from "./harness.js";
import { type Gateway, hears, isHeard, type LoggedOffice } from "./simulated-machines.js";

/** A model of one schedule's chain, and of the gateways that read it, decide, and append some time later. */
export class SimulatedSchedule {
  readonly chain: string;
  readonly commits: StoredEvent[][] = [];
  readonly schedule;
  readonly deployed;
  state = NEW_SCHEDULE;
  /** What each gateway has decided and not yet stored. It goes with the gateway. */
  private readonly pending = new WeakMap<Gateway, { commits: number; stored: StoredEvent[]; events }>();

  constructor(
    private readonly office: LoggedOffice,
    name: string,
    private readonly met: Set<string>,
  ) {
    this.chain = scheduleChainOf(name);
    this.schedule = schedulesOf(office.team.manifest).get(name);
    this.deployed = deploySchedules(office.team.manifest, {}, office.now)[name];
  }

  get next() {
    return nextTick(this);
  }

  /** The runs that it started itself, without their retries. */
  get runs() {
    return [...this.office.runs.values()].filter(({ start }) => start.schedule && !start.retryOf);
  }

  decide(gateway: Gateway, command: ScheduleCommand) {
    const { office, schedule, deployed, state, chain } = this;
    if (!gateway.isFit || office.isFull || this.pending.has(gateway)) return;
    const now = office.now + gateway.clockAheadMs;
    const lastRun = lastRunOf(state.last && this.latestOf(state.last));
    try {
      const { events, basis } = decideSchedule(
        { schedule, deployed, state, lastRun, now, team: office.team.hash },
        command,
      );
      if (events.length === 0) return;
      const head = this.commits.at(-1)?.at(-1) ?? EMPTY_CHAIN;
      const stored = JSON.parse(
        JSON.stringify(seal(events, { chain, head, at: now, basis, salt: () => office.unique() })),
      );
      this.pending.set(gateway, { commits: this.commits.length, stored, events });
      if (now !== office.now) this.met.add("tick decided by a clock that is off");
    } catch (error) {
      if (!hasCode(error, "SCHEDULE_BUSY")) throw error;
    }
  }

  /** On condition that the chain has not moved. The run starts only as the commit is dispatched. */
  append(gateway: Gateway) {
    const { office } = this;
    const decided = this.pending.get(gateway);
    if (!decided || !isHeard(gateway.ailment)) return;
    this.pending.delete(gateway);
    if (office.isFull) return;
    if (decided.commits !== this.commits.length) return void this.met.add("tick lost to the other gateway");
    this.commits.push(decided.stored);
    this.state = stateAfter(decided.events);
    const firing = decided.events.find(({ type }) => type === "schedule.fired")?.data;
    const place = office.log.push({ runId: this.chain, events: [], firing });
    if (hears(gateway.ailment)) gateway.underWay.set(place, { isOwn: true });
  }

  start(firing: Firing) {
    const { office } = this;
    if (office.runs.has(firing.run)) return;
    office.execute(firing.run, submitCommandOf(this.schedule, firing, { attributes: {}, seed: office.unique() }));
  }

  /** Notes a gateway that dies with a firing stored and its run not started. */
  noteCrash({ underWay }: Gateway) {
    const { log, runs } = this.office;
    const firings = [...underWay.keys()].flatMap((place) => log[place - 1]?.firing ?? []);
    if (firings.some(({ run }) => !runs.has(run))) this.met.add("crash between a firing and its run");
  }

  /** An operator may retry an old run at any time, so retries are left out. */
  checkOverlap() {
    const open = this.runs.filter(({ end }) => !end).length;
    assert.ok(open <= 1 || this.schedule.overlap === "allow", `${open} runs of ${this.schedule.name} are open`);
    if (open > 1) this.met.add("overlap allowed");
  }

  private latestOf(firing: Firing) {
    this.start(firing);
    let run = new Case(this.office, firing.run);
    while (run.state.retriedAs) run = run.successor();
    return run.state;
  }
}
