import { unseal } from "../../audit/chain.js";
import { ACCESS_CHAIN, CONTROL_CHAIN, type Commit, isRunChain } from "../../contracts/events/commit.js";
import type { ControlEvent } from "../../contracts/events/control-events.js";
import type { RunEvent } from "../../contracts/events/run-events.js";
import { isStub } from "../../contracts/events/signed-events.js";
import type { Settings } from "../../contracts/team/manifest.js";
import { afterFailure, afterSuccess, type Breaker } from "../../engine/breaker.js";
import { type Run, stepOf } from "../../engine/run/run.js";
import { runEventsOf } from "../control/chains.js";
import { isQuarantine } from "../runtime/run-store.js";
import type { Services } from "../services.js";
import { forgetRun, noteErasuresFinished, noteTraces } from "./audit-index.js";
import { ratingWrites } from "./ratings.js";

function setBreaker({ index }: Services, skill: string, breaker: Breaker | undefined): void {
  if (breaker) index.breakers.set(skill, breaker);
  else index.breakers.delete(skill);
}

async function countFailure(
  services: Services,
  entry: Commit,
  skill: string,
  step: string,
  settings: Settings,
): Promise<void> {
  const at = entry.events[0]?.at ?? 0;
  const before = services.index.breakers.get(skill);
  const after = afterFailure(before, `${entry.chain}/${step}`, at, settings.breaker);
  // An index that is being rebuilt meets breakers that have long since closed.
  if (after.openUntil !== before?.openUntil && (after.openUntil ?? 0) > Date.now()) {
    const message = `${skill} keeps failing, and is out of routing until ${new Date(after.openUntil ?? 0).toISOString()}.`;
    const cause = `breaker:${skill}`;
    await services.raise({ format: 1, id: `${cause}:${entry.seq}`, at, kind: "breaker_open", cause, message });
  }
  setBreaker(services, skill, after);
}

function keepAnswers({ index }: Services, run: Run, event: RunEvent): void {
  if (event.type !== "answer.cached" && event.type !== "draft.accepted") return;
  const { answer } = stepOf(run, event.data.step);
  const key = event.type === "answer.cached" ? event.payload.key : event.payload.restoreKey;
  if (key && answer)
    index.keepAnswer(key, run.id, event.data.step, "expiresAt" in event.data ? event.data.expiresAt : undefined);
}

async function indexRun(services: Services, entry: Commit): Promise<void> {
  const { index, store, definitions } = services;
  if (entry.events.some(isStub)) return forgetRun(services, entry);
  noteTraces(index, entry);
  const state = await store.including(entry);
  const { run } = state;
  if (!run) return;
  for (const event of runEventsOf(entry)) {
    if (event.type === "run.started") index.noteLabels(run);
    if (event.type === "attempt.failed" && event.data.tripsBreaker) {
      const { settings } = await definitions.get(run.start.definition);
      await countFailure(services, entry, event.data.skill, event.data.step, settings);
    }
    if (event.type === "step.succeeded" && event.data.skill) {
      setBreaker(
        services,
        event.data.skill,
        afterSuccess(index.breakers.get(event.data.skill), entry.events[0]?.at ?? 0),
      );
    }
    keepAnswers(services, run, event);
    index.write(ratingWrites(run, event, entry.seq));
  }
  index.noteRun(entry.seq, run);
  store.announce(run.id, state);
}

/** Folds one decision into the index. It throws only what may pass with time, and may be repeated. */
export async function indexDecision(services: Services, entry: Commit): Promise<void> {
  if (entry.chain === CONTROL_CHAIN) {
    for (const event of entry.events.map(unseal) as ControlEvent[]) {
      if (event.type === "breaker.reset") setBreaker(services, event.data.skill, undefined);
    }
    if (entry.seq > services.control.revision) await services.control.refresh();
  } else if (entry.chain === ACCESS_CHAIN) {
    noteErasuresFinished(services.index, entry);
  } else if (isRunChain(entry.chain)) {
    await indexRun(services, entry).catch((error: unknown) => {
      if (!isQuarantine(error)) throw error;
      services.index.quarantine(entry.chain, entry.seq);
      services.explain(error);
    });
  }
}
