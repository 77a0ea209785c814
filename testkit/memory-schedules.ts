import { randomUUID } from "node:crypto";
import type { ScheduleState } from "../contracts/events/schedule-events.js";
import type { Deployment } from "../contracts/team/manifest.js";
import { own } from "../contracts/values/json.js";
import { deploySchedules, schedulesOf, submitCommandOf, timetableOf } from "../engine/schedules/schedule.js";
import { decideSchedule, lastRunOf, NEW_SCHEDULE, stateAfter } from "../engine/schedules/ticks.js";
import type { MemoryGateway } from "./memory-gateway.js";

/** A team's schedules, deployed when the gateway's clock starts, with their states in memory. */
export class MemorySchedules {
  private readonly states = new Map<string, ScheduleState>();
  private readonly deployed: ReturnType<typeof deploySchedules>;

  constructor(
    private readonly team: Deployment,
    private readonly gateway: MemoryGateway,
  ) {
    this.deployed = deploySchedules(team.manifest, {}, gateway.now);
  }

  /** Like the gateway's `tick`, which it calls, but the clock also stops at each schedule's ticks. */
  tick(until: number): boolean {
    const { team, gateway } = this;
    if (this.fire()) return true;
    const schedules = [...schedulesOf(team.manifest).values()];
    const next = Math.min(...schedules.map((schedule) => timetableOf(schedule).after(gateway.now)));
    if (gateway.tick(Math.min(until, next))) return true;
    if (next > until) return false;
    gateway.now = next;
    return true;
  }

  /** Decides about the ticks that are due. False when that starts no run. */
  private fire(): boolean {
    const { team, gateway } = this;
    let hasFired = false;
    for (const [name, schedule] of schedulesOf(team.manifest)) {
      const deployed = own(this.deployed ?? {}, name);
      if (!deployed) continue;
      const state = this.states.get(name) ?? NEW_SCHEDULE;
      const lastRun = lastRunOf(state.last && gateway.runs.get(state.last.run));
      const facts = { schedule, deployed, state, lastRun, now: gateway.now, team: team.hash };
      const { events } = decideSchedule(facts, { type: "tick", data: {} });
      this.states.set(name, stateAfter(events) ?? state);
      for (const { type, data } of events) {
        if (type !== "schedule.fired") continue;
        const attributes = own(team.manifest.clients, schedule.as)?.attributes ?? {};
        gateway.execute(data.run, submitCommandOf(schedule, data, { attributes, seed: randomUUID() }));
        hasFired = true;
      }
    }
    return hasFired;
  }
}
