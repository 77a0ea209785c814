import assert from "node:assert";
import type { RunEvent } from "../../../contracts/events/run-events.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import type { StepSpec } from "../../../contracts/team/workflow.js";
import { hashOf } from "../../../contracts/values/json.js";
import { type Facts, type Question, type Questions, questionKey, USUAL_ANSWERS } from "../../facts.js";
import { scopeOf } from "../../permissions/scope.js";
import { apply, fork } from "../../run/evolve.js";
import { isCall, type Run, type Step, stepOf } from "../../run/run.js";
import { type Lens, specOf } from "../../run/values.js";

/** One decision in the making: the events so far, the run as they leave it, and the facts that were asked for. */
export class DecisionBuilder {
  readonly events: RunEvent[] = [];
  readonly answers: Record<string, unknown> = {};
  /** Workflows and fan-outs that may be able to go on. */
  readonly stirred = new Set<string>();
  readonly now: number;
  readonly team: Manifest;
  readonly definition: Manifest;
  state: Run | undefined;
  private askedRole: string | undefined;
  private readonly recorded = new Set<Question>();

  constructor(
    readonly runId: string,
    before: Run | undefined,
    readonly facts: Facts,
  ) {
    this.state = before;
    this.now = facts.now;
    this.team = facts.team.manifest;
    this.definition = facts.definition;
  }

  get run(): Run {
    return this.state ?? assert.fail(`run ${this.runId} has not started`);
  }

  emit(event: RunEvent): void {
    const run = this.events.length === 0 && this.state ? fork(this.state) : this.state;
    this.state = apply(this.runId, run, event, this.now);
    this.events.push(event);
  }

  ask<Asked extends Question>(question: Asked, ...about: Parameters<Questions[Asked]>): ReturnType<Questions[Asked]> {
    // Most answers are usual, and need no key.
    const key = this.recorded.has(question) ? questionKey(question, about) : undefined;
    const source = this.facts.questions[question] as (...parts: unknown[]) => unknown;
    const answer = key && key in this.answers ? this.answers[key] : source(...about);
    if (answer !== USUAL_ANSWERS[question]) {
      this.recorded.add(question);
      this.answers[key ?? questionKey(question, about)] = answer;
    }
    return answer as ReturnType<Questions[Asked]>;
  }

  step(id: string | undefined): Step {
    return stepOf(this.run, id);
  }

  spec(step: Step): StepSpec | undefined {
    return specOf(this.run, this.definition, step);
  }

  /** Salted, so that a redacted record does not give away a guessable input. */
  inputHash(input: unknown): string {
    return hashOf(this.run.request.seed, input).slice(0, 32);
  }

  clientRole(): string {
    this.askedRole ??= this.ask("client", this.run.start.client)?.role ?? this.run.start.role;
    return this.askedRole;
  }

  /** The client's role, then that of each skill whose call led to the step. */
  callersOf(step: Step): string[] {
    if (step.parent === undefined) return [this.clientRole()];
    const parent = this.step(step.parent);
    const callers = this.callersOf(parent);
    return isCall(step) ? [...callers, parent.dispatch?.role ?? ""] : callers;
  }

  lens(chain: readonly string[]): Lens {
    return { run: this.run, definition: this.definition, readable: scopeOf(this.team, chain).data.read };
  }
}
