import { expect, test } from "vitest";
import { readableLine } from "../../telemetry/log.js";

test("a log line for a terminal indents its message, and holds no control character", () => {
  const time = new Date(2025, 0, 2, 9, 5, 7).getTime();
  const line = JSON.stringify({ level: 40, time, pid: 1, name: "worker", role: "clerk", msg: "Two\nlines\u001b[2J" });
  expect(readableLine(line)).toBe('09:05:07 warn  worker: Two\n  lines[2J role="clerk"\n');
});
