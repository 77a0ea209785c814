import { KeyedMutex } from "../../bus/connection/keyed-mutex.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { isBureauError } from "../../contracts/errors/errors.js";
import type { Command } from "../../contracts/events/commands.js";
import type { Commit } from "../../contracts/events/commit.js";
import { type Decision, decide } from "../../engine/decide/decide.js";
import type { Facts, Questions } from "../../engine/facts.js";
import { retryCommandOf } from "../../engine/run/inheritance.js";
import type { Run } from "../../engine/run/run.js";
import { endOf, linkTo } from "../control/chains.js";
import type { Definitions } from "../control/definitions.js";
import { GatewayQuestions, Unanswered, type World } from "./questions.js";
import { NO_RUN, type RunState, type RunStore } from "./run-store.js";
import { Turns } from "./turns.js";

interface Action {
  /** May throw a coded error, which stands only if the run proves to be current. */
  command(run: Run | undefined, facts: Facts): Command;
  /** May throw likewise, to keep a decision off the record. */
  vet?(decided: Decision, isNew: boolean): void;
  /** Saves a read: the append itself finds out if the run exists. */
  expectsNew?: boolean;
}

/** Hears of each decision that this gateway has appended. */
export type DecisionListener = (decision: Decision, facts: Facts) => void;

/** The one way in: load the run, decide, append with the expected last sequence. */
export class RunHandler {
  private readonly mutex = new KeyedMutex();
  private readonly turns = new Turns();

  constructor(
    private readonly log: EventLog,
    private readonly store: RunStore,
    private readonly definitions: Definitions,
    private readonly world: World,
    private readonly onDecision: DecisionListener,
  ) {}

  /** How many runs have a message under way. */
  get load(): number {
    return this.mutex.size;
  }

  execute(runId: string, command: Command): Promise<Decision> {
    return this.act(runId, { command: () => command });
  }

  act(runId: string, action: Action): Promise<Decision> {
    return this.mutex.run(runId, async () => {
      await this.turns.take();
      const questions = new GatewayQuestions(this.world, this.store);
      const assumed = this.store.cached(runId) ?? (action.expectsNew ? NO_RUN : undefined);
      let state = assumed ?? (await this.store.refresh(runId));
      let isConfirmed = !assumed;
      for (;;) {
        const made = await this.decideOn(runId, state, action, questions).catch((error: unknown) => ({ error }));
        const isChange = "decision" in made && made.decision.events.length > 0;
        if (isChange && (await this.append(runId, state, made.decision, made.facts))) return made.decision;
        // A conflict, and also an error or a decision to do nothing, may rest on a stale run.
        const latest = isChange || !isConfirmed ? await this.store.refresh(runId) : state;
        if (!isChange && latest.seq === state.seq) {
          if ("decision" in made) return made.decision;
          throw "bug" in made ? this.store.quarantine(runId, made.bug) : made.error;
        }
        state = latest;
        isConfirmed = true;
      }
    });
  }

  /** Starts the run that a retried one is linked to, or finds it. */
  async successorOf(retried: Run): Promise<Run> {
    const command = retryCommandOf(retried, await this.definitions.get(retried.start.definition));
    return (await this.execute(retried.retriedAs ?? "", command)).run;
  }

  /** The last of the runs that retried one another. */
  async latestOf(first: Run): Promise<Run> {
    let run = first;
    while (run.retriedAs) run = (await this.store.refresh(run.retriedAs)).run ?? (await this.successorOf(run));
    return run;
  }

  private async decideOn(
    runId: string,
    { run }: RunState,
    action: Action,
    questions: Questions,
  ): Promise<{ decision: Decision; facts: Facts } | { bug: unknown }> {
    const { control } = this.world;
    const kept = run && (await this.definitions.get(run.start.definition));
    for (;;) {
      if (!control.isConfirmed) await control.confirm();
      const { team } = control;
      const facts: Facts = { now: Date.now(), team, definition: kept ?? team.manifest, questions };
      try {
        const decision = decide(runId, run, action.command(run, facts), facts);
        action.vet?.(decision, !run);
        return { decision, facts };
      } catch (error) {
        if (isBureauError(error)) throw error;
        if (!(error instanceof Unanswered)) return { bug: error };
        await error.fetch();
      }
    }
  }

  private async append(runId: string, state: RunState, decision: Decision, facts: Facts): Promise<boolean> {
    const { events, basis, run } = decision;
    const keep = (commit: Commit): void => {
      const { head, seq } = endOf(commit);
      this.store.remember(runId, { head, seq, run, bytes: state.bytes + commit.bytes });
    };
    if (!(await this.log.append(runId, linkTo(runId, state, events, facts.now, basis), state.seq, keep))) return false;
    if (run.end || run.standing > 0) this.store.release(runId);
    this.onDecision(decision, facts);
    return true;
  }
}
