import { AsyncLocalStorage } from "node:async_hooks";
import { Refusal } from "./terms.js";

const current = new AsyncLocalStorage<{ hasLapsed(): boolean } | undefined>();
let fenced = 0;

/** Runs a skill so that the guard can tell its acts from its neighbours', and stop them while its lease has lapsed. */
export async function behindFence<T>(hasLapsed: () => boolean, run: () => Promise<T>): Promise<T> {
  const task = { hasLapsed };
  fenced += 1;
  try {
    return await current.run(task, run);
  } finally {
    // A pool or a timer that it made goes on to serve other tasks.
    task.hasLapsed = (): boolean => false;
    // Following promises slows them all.
    if (--fenced === 0) current.disable();
  }
}

export function isFenced(): boolean {
  return current.getStore() !== undefined;
}

/** For the inner steps of an act that the fence has let pass. */
export function pastFence<T>(act: () => T): T {
  return current.run(undefined, act);
}

export function lapseOfCaller(): Refusal | undefined {
  if (!current.getStore()?.hasLapsed()) return undefined;
  return new Refusal("LEASE_LAPSED", "This task's lease has lapsed, so another worker may be doing it.");
}
