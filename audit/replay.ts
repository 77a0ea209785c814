import { codedError } from "../contracts/errors/errors.js";
import { commandOf, type Recorded, runEventsOf } from "../contracts/events/codec.js";
import type { Basis, StoredEvent } from "../contracts/events/commit.js";
import type { RunEvent } from "../contracts/events/run-events.js";
import type { Manifest } from "../contracts/team/manifest.js";
import { decide } from "../engine/decide/decide.js";
import { type Facts, type Question, type Questions, questionKey, USUAL_ANSWERS } from "../engine/facts.js";
import { fork } from "../engine/run/copies.js";
import { apply } from "../engine/run/evolve.js";
import type { Run } from "../engine/run/run.js";
import { type Divergence, mismatchOf } from "./divergence.js";

/** An event with the run as it stood just before, and the facts of its decision. `before` changes afterwards. */
export interface Moment {
  runId: string;
  event: Recorded<RunEvent>;
  before: Run | undefined;
  facts: Facts;
}

function recordedQuestions(answers: Basis["facts"]): Questions {
  const answer = (question: Question, about: unknown[]): unknown => {
    const key = questionKey(question, about);
    if (key in answers) return answers[key];
    if (question in USUAL_ANSWERS) return USUAL_ANSWERS[question];
    throw codedError("FACT_UNRECORDED", `The record does not hold the answer to "${key}".`);
  };
  // By name, so that replay needs no change when decisions learn to ask something new.
  return new Proxy({} as Questions, {
    get:
      (_, question: Question) =>
      (...about: unknown[]) =>
        answer(question, about),
  });
}

/** Rebuilds one run, and takes each decision again from its recorded command, policy and facts. It runs no skill. */
export class RunReplay {
  run: Run | undefined;

  constructor(
    readonly runId: string,
    private readonly definitions: (hash: string) => Manifest,
    private readonly onMoment: (moment: Moment) => void = () => {},
  ) {}

  /** Takes the events of the next commit. */
  add(stored: StoredEvent[]): Divergence | undefined {
    const { runId } = this;
    const [first] = stored;
    const basis = first?.sealed?.basis;
    const command = commandOf({ events: stored });
    if (!basis || !command) throw new Error("the decision lacks its inputs.");
    const events = runEventsOf({ events: stored });
    const facts: Facts = {
      now: first.at,
      team: { hash: basis.policy, manifest: this.definitions(basis.policy) },
      definition: this.definitions(this.run?.start.definition ?? basis.policy),
      questions: recordedQuestions(basis.facts),
    };
    const mismatch = mismatchOf(events, () => decide(runId, this.run, command, facts).events);
    // The record goes on from what it says, and so does the replay.
    let run = this.run && fork(this.run);
    for (const event of events) {
      this.onMoment({ runId, event, before: run, facts });
      run = apply(runId, run, event, event.at);
    }
    this.run = run;
    return mismatch && { runId, ...mismatch };
  }
}
