import assert from "node:assert";
import type { RunEvent } from "../../../contracts/events/run-events.js";
import type { Manifest } from "../../../contracts/team/manifest.js";
import type { Site } from "../../../contracts/team/policy.js";
import type { ClientProfile } from "../../../contracts/team/role.js";
import type { StepSpec } from "../../../contracts/team/workflow.js";
import { canonical } from "../../../contracts/values/canonical.js";
import { sha256 } from "../../../contracts/values/json.js";
import { type Facts, type Question, type Questions, questionKey, USUAL_ANSWERS } from "../../facts.js";
import { scopeOf } from "../../permissions/scope.js";
import { fork } from "../../run/copies.js";
import { apply } from "../../run/evolve.js";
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
  private askedClient: ClientProfile | null | undefined;
  private askedSite: Site | undefined;
  private readonly recorded: Question[] = [];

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
    const key = this.recorded.includes(question) ? questionKey(question, about) : undefined;
    const source = this.facts.questions[question] as (...parts: unknown[]) => unknown;
    const answer = key && key in this.answers ? this.answers[key] : source(...about);
    if (answer !== USUAL_ANSWERS[question]) {
      if (!key) this.recorded.push(question);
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

  /** Of an input's canonical JSON. Salted, so that a redacted record does not give away a guessable input. */
  inputHash(json: string): string {
    return sha256(`[${canonical(this.run.request.seed)},${json}]`).slice(0, 32);
  }

  /** The run's client as it is now. */
  client(): ClientProfile | null {
    if (this.askedClient === undefined) this.askedClient = this.ask("client", this.run.start.client);
    return this.askedClient;
  }

  site(): Site {
    this.askedSite ??= this.ask("site");
    return this.askedSite;
  }

  clientRole(): string {
    return this.client()?.role ?? this.run.start.role;
  }

  /** The client's role, then that of each skill whose call led to the step. */
  callersOf(step: Step): string[] {
    if (step.parent === undefined) return [this.clientRole()];
    const parent = this.step(step.parent);
    const callers = this.callersOf(parent);
    return isCall(step) ? [...callers, parent.dispatch?.role ?? ""] : callers;
  }

  /** For labels and due times, which whoever sees the run can see. It reads no table's fields. */
  publicLens(): Lens {
    return { run: this.run, definition: this.definition, readable: [] };
  }

  lens(chain: readonly string[]): Lens {
    return { run: this.run, definition: this.definition, readable: scopeOf(this.team, chain).data.read };
  }
}
