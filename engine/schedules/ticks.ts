import { codedError } from "../../contracts/errors/errors.js";
import type { Basis } from "../../contracts/events/commit.js";
import type {
  ScheduleAnswers,
  ScheduleCommand,
  ScheduleEvent,
  ScheduleState,
  SkipReason,
} from "../../contracts/events/schedule-events.js";
import { LIMITS } from "../../contracts/values/limits.js";
import { type Run, runIdOf } from "../run/run.js";
import { type Schedule, timetableOf } from "./schedule.js";
import type { Timetable } from "./timetable.js";

/** A tick that is later than this shows an outage. Up to here, the ticks that are due all start. */
const ON_TIME_MS = 5000;
/** A schedule that catches up on nothing still outlasts a restart or an election. */
const GRACE_MS = 60_000;

export const NEW_SCHEDULE: ScheduleState = { through: 0, skipped: 0 };

/** All that deciding about a schedule rests on. */
export interface ScheduleFacts extends ScheduleAnswers {
  schedule: Schedule;
  state: ScheduleState;
  now: number;
  /** The hash of the team in force. */
  team: string;
}

/** A run that has ended may still be undoing its steps. */
export function lastRunOf(run: Run | undefined): ScheduleAnswers["lastRun"] {
  return run && { id: run.id, isOpen: !run.end || run.open.size > 0, endedAt: run.end?.at };
}

/** No client's key gives such an id, since no client's name is empty. */
export function scheduledRunId(schedule: string, ...parts: string[]): string {
  return runIdOf("", "schedule", schedule, ...parts);
}

/** The first tick that is neither fired nor skipped. */
export function nextTick({
  schedule,
  deployed,
  state,
}: Pick<ScheduleFacts, "schedule" | "deployed" | "state">): number {
  return timetableOf(schedule).after(Math.max(state.through, deployed.since));
}

/** The state that a commit's events leave. */
export function stateAfter(events: ScheduleEvent[]): ScheduleState | undefined {
  const last = events.at(-1);
  return last?.type === "schedule.stands" ? { ...last.data, ...last.payload } : undefined;
}

/** The events of one commit, as they are decided. */
class Draft {
  readonly state: ScheduleState;
  private readonly events: ScheduleEvent[] = [];

  constructor(private readonly facts: ScheduleFacts) {
    this.state = { ...facts.state };
  }

  get next(): number {
    return nextTick({ ...this.facts, state: this.state });
  }

  /** Skips the ticks that the schedule had before its last change, and that nobody had got to. */
  skipReplaced(reason: SkipReason): void {
    const { replaced, since } = this.facts.deployed;
    if (replaced) this.skipIn(timetableOf(replaced), replaced.since, since, reason);
  }

  skip(upTo: number, reason: SkipReason): void {
    const { schedule, deployed, now } = this.facts;
    this.skipIn(timetableOf(schedule), deployed.since, Math.min(upTo, now), reason);
  }

  fire(tick: number, run: string, by?: string): void {
    const { schedule, team } = this.facts;
    this.state.last = { schedule: schedule.name, tick, by, run, team };
    this.events.push({ type: "schedule.fired", data: this.state.last });
  }

  note(type: "schedule.paused" | "schedule.resumed", by: string): void {
    this.events.push({ type, data: { schedule: this.facts.schedule.name, by } });
  }

  finish(): ScheduleEvent[] {
    const { reason, ...data } = this.state;
    return this.events.length > 0 ? [...this.events, { type: "schedule.stands", data, payload: { reason } }] : [];
  }

  private skipIn(timetable: Timetable, since: number, upTo: number, reason: SkipReason): void {
    const { state } = this;
    const after = Math.max(state.through, since);
    const count = timetable.count(after, upTo);
    if (count === 0) return;
    const skip = { reason, from: timetable.after(after), to: timetable.lastUpTo(upTo), count };
    const earlier = state.lastSkip?.reason === reason && state.lastSkip.to === after ? state.lastSkip : undefined;
    const data = { schedule: this.facts.schedule.name, ...skip, goesOn: earlier !== undefined };
    this.events.push({ type: "schedule.skipped", data });
    state.through = skip.to;
    state.skipped += count;
    state.lastSkip = earlier ? { ...skip, from: earlier.from, count: earlier.count + count } : skip;
  }
}

function isBusy({ schedule, lastRun }: ScheduleFacts): boolean {
  return schedule.overlap !== "allow" && lastRun?.isOpen === true;
}

/** Skips what must not start, and fires at most one tick. */
function decideTicks(facts: ScheduleFacts): ScheduleEvent[] {
  const { schedule, state, now, lastRun, doubtUntil = 0 } = facts;
  const { catchUp, overlap } = schedule;
  if (state.pausedBy) return [];
  const draft = new Draft(facts);
  draft.skipReplaced("changed");
  draft.skip(doubtUntil, "restored");
  const oldest = draft.next;
  if (oldest > now) return draft.finish();

  const beforeKept = (): number => timetableOf(schedule).lastUpTo(now, catchUp === "all" ? LIMITS.catchUp : 1) - 1;
  if (isBusy(facts)) {
    if (overlap === "skip" && now - oldest > ON_TIME_MS) draft.skip(beforeKept(), "missed");
    draft.skip(overlap === "skip" ? now : beforeKept(), "overlap");
    return draft.finish();
  }
  // A tick that had to wait is late only from the end of its wait.
  const dueAt = Math.max(oldest, (overlap === "wait" && lastRun?.endedAt) || 0);
  const within = catchUp === "none" ? GRACE_MS : (schedule.catchUpWithin ?? Number.POSITIVE_INFINITY);
  if (now - dueAt > ON_TIME_MS) draft.skip(Math.max(beforeKept(), now - dueAt > within ? now - within : 0), "missed");
  else if (dueAt > oldest) draft.skip(beforeKept(), "overlap");

  const tick = draft.next;
  if (tick <= now) {
    draft.fire(tick, scheduledRunId(schedule.name, String(tick)));
    draft.state.through = tick;
  }
  return draft.finish();
}

function pause(facts: ScheduleFacts, by: string, reason?: string): ScheduleEvent[] {
  if (facts.state.pausedBy === by) return [];
  const draft = new Draft(facts);
  draft.note("schedule.paused", by);
  Object.assign(draft.state, { pausedBy: by, reason });
  return draft.finish();
}

/** The ticks of a pause go on the record here, all at once. */
function resume(facts: ScheduleFacts, by: string): ScheduleEvent[] {
  if (!facts.state.pausedBy) return [];
  const draft = new Draft(facts);
  draft.skipReplaced("paused");
  draft.skip(facts.now, "paused");
  draft.note("schedule.resumed", by);
  Object.assign(draft.state, { pausedBy: undefined, reason: undefined });
  return draft.finish();
}

/** A run beside the ticks, even during a pause. The next tick takes it for the last run. */
function trigger(facts: ScheduleFacts, by: string, runId: string): ScheduleEvent[] {
  const { schedule, state, lastRun, now } = facts;
  if (state.last?.run === runId) return [];
  if (isBusy(facts)) {
    const message = `Run ${lastRun?.id} of ${schedule.name} is still open, and the schedule allows no overlap.`;
    throw codedError("SCHEDULE_BUSY", message, { details: { openRunId: lastRun?.id } });
  }
  const draft = new Draft(facts);
  draft.fire(now, runId, by);
  return draft.finish();
}

function obey(facts: ScheduleFacts, command: ScheduleCommand): ScheduleEvent[] {
  switch (command.type) {
    case "tick":
      return decideTicks(facts);
    case "pause":
      return pause(facts, command.data.by, command.payload.reason);
    case "resume":
      return resume(facts, command.data.by);
    case "trigger":
      return trigger(facts, command.data.by, command.data.run);
  }
}

/**
 * Pure, so that gateways, the test kit and replay decide alike. The basis leaves out the state, which replay takes from
 * the commit before. A command that cannot be obeyed throws a coded error.
 */
export function decideSchedule(
  facts: ScheduleFacts,
  command: ScheduleCommand,
): { events: ScheduleEvent[]; basis: Basis } {
  const { team, deployed, lastRun, doubtUntil } = facts;
  const answers: ScheduleAnswers = {
    deployed: { since: deployed.since, replaced: deployed.replaced },
    lastRun,
    doubtUntil,
  };
  return { events: obey(facts, command), basis: { cause: command, policy: team, facts: answers } };
}
