import { expect, onTestFinished, test, vi } from "vitest";
import { GatewayQuestions, Unanswered } from "../../../gateway/runtime/questions.js";

const SKILL = "orders.fetch@1.0.0";
const OPEN_UNTIL = 5000;

test("no task passes a breaker unprobed as its wait runs out", () => {
  // A stand-in for the gateway's parts, with one open breaker.
  const questions = new GatewayQuestions({
    control: { team: { manifest: { skills: {} } }, state: { probes: new Map() } },
    agenda: { breakers: new Map([[SKILL, { failing: [], openUntil: OPEN_UNTIL }]]) },
  });
  const clock = vi.spyOn(Date, "now").mockReturnValue(OPEN_UNTIL);
  onTestFinished(() => clock.mockRestore());
  clock.mockReturnValueOnce(OPEN_UNTIL - 1);
  expect(questions.breakerOpen(SKILL, "run/step")).toBe(true);
  expect(() => questions.breakerOpen(SKILL, "run/step")).toThrow(Unanswered);
});
