/** Less than this is rounding, or a clock being slewed. */
const STEP_MS = 100;

let wallAhead = Date.now() - performance.now();
let offset = wallAhead;

/**
 * For measuring how long something has taken. It never goes back, as the wall clock does when it is set.
 * Unlike `performance.now()` it counts the time that the machine slept, which looks like a clock set forward.
 */
export function steadyNow(): number {
  const elapsed = performance.now();
  const step = Date.now() - elapsed - wallAhead;
  wallAhead += step;
  if (step > STEP_MS) offset += step;
  return elapsed + offset;
}
