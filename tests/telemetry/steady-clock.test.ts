import { expect, onTestFinished, test, vi } from "vitest";
import { steadyNow } from "../../telemetry/steady-clock.js";

test("the steady clock counts a sleep, and goes on when the wall clock is set back", () => {
  let [wall, elapsed] = [Date.now(), performance.now()];
  vi.spyOn(Date, "now").mockImplementation(() => wall);
  vi.spyOn(performance, "now").mockImplementation(() => elapsed);
  onTestFinished(() => void vi.restoreAllMocks());
  const after = (wallMs: number, elapsedMs: number) => {
    const before = steadyNow();
    wall += wallMs;
    elapsed += elapsedMs;
    return Math.round(steadyNow() - before);
  };
  expect([after(1000, 1000), after(-3_600_000, 1000), after(1000, 1000), after(60_000, 10)]).toEqual([
    1000, 1000, 1000, 60_000,
  ]);
});
