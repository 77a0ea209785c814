import { KeyedMutex } from "../../bus/connection/keyed-mutex.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { isBureauError } from "../../contracts/errors/errors.js";
import type { Command } from "../../contracts/events/commands.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { type Decision, decide } from "../../engine/decide/decide.js";
import type { Facts, Questions } from "../../engine/facts.js";
import type { Run } from "../../engine/run/run.js";
import { endOf, linkTo } from "../control/chains.js";
import type { Definitions } from "../control/definitions.js";
import type { Counters } from "../features/metrics/counters.js";
import { GatewayQuestions, Unanswered, type World } from "./questions.js";
import { NO_RUN, quarantined, type RunState, type RunStore } from "./run-store.js";

export interface Action {
  /** May throw a coded error, which stands only if the run proves to be current. */
  command(run: Run | undefined, facts: Facts): Command;
  /** May throw likewise, to keep a decision off the record. */
  vet?(decided: Decision, isNew: boolean): void;
  /** Saves a read: the append itself finds out if the run exists. */
  expectsNew?: boolean;
}

export interface Acted extends Decision {
  definition: Manifest;
}

/** The one way in: load the run, decide, append with the expected last sequence. */
export class RunHandler {
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly log: EventLog,
    private readonly store: RunStore,
    private readonly definitions: Definitions,
    private readonly world: World,
    private readonly counters: Counters,
  ) {}

  /** How many runs have a message under way. */
  get load(): number {
    return this.mutex.size;
  }

  execute(runId: string, command: Command): Promise<Acted> {
    return this.act(runId, { command: () => command });
  }

  act(runId: string, action: Action): Promise<Acted> {
    return this.mutex.run(runId, async () => {
      const questions = new GatewayQuestions(this.world, this.store);
      const assumed = this.store.cached(runId) ?? (action.expectsNew ? NO_RUN : undefined);
      let state = assumed ?? (await this.store.refresh(runId));
      let isConfirmed = !assumed;
      for (;;) {
        const made = await this.decideOn(runId, state, action, questions).catch((error: unknown) => ({ error }));
        const isChange = "acted" in made && made.acted.events.length > 0;
        if (isChange && (await this.append(runId, state, made.acted, made.at))) return made.acted;
        // A conflict, and also an error or a decision to do nothing, may rest on a stale run.
        const latest = isChange || !isConfirmed ? await this.store.refresh(runId) : state;
        if (!isChange && latest.seq === state.seq) {
          if ("error" in made) throw made.error;
          return made.acted;
        }
        state = latest;
        isConfirmed = true;
      }
    });
  }

  private async decideOn(
    runId: string,
    { run }: RunState,
    action: Action,
    questions: Questions,
  ): Promise<{ acted: Acted; at: number }> {
    const { control } = this.world;
    const kept = run && (await this.definitions.get(run.start.definition));
    for (;;) {
      if (!control.isConfirmed) await control.confirm();
      const { team } = control;
      const facts: Facts = { now: Date.now(), team, definition: kept ?? team.manifest, questions };
      try {
        const decided = decide(runId, run, action.command(run, facts), facts);
        action.vet?.(decided, !run);
        return { acted: { definition: facts.definition, ...decided }, at: facts.now };
      } catch (error) {
        if (!(error instanceof Unanswered)) throw isBureauError(error) ? error : quarantined(runId, error);
        await error.fetch();
      }
    }
  }

  private async append(
    runId: string,
    state: RunState,
    { events, basis, run, definition }: Acted,
    at: number,
  ): Promise<boolean> {
    const entry = await this.log.append(runId, linkTo(runId, state, events, at, basis), state.seq);
    if (!entry) return false;
    this.store.remember(runId, { run, bytes: state.bytes + entry.bytes, ...endOf(entry) });
    this.counters.countDecision(run, definition, events, at);
    return true;
  }
}
