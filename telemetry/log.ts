import { isatty } from "node:tty";
import { type Logger, levels, pino } from "pino";

export type { Logger };

/** One of the logger's JSON lines, for a person. Control characters are dropped, so that none steers the terminal. */
export function readableLine(line: string): string {
  const { level, time, name, msg = "", pid: _pid, ...fields } = JSON.parse(line);
  const details = Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const clock = new Date(time).toTimeString().slice(0, 8);
  const text = [clock, levels.labels[level]?.padEnd(5), `${name}:`, msg, ...details].join(" ");
  return `${text.replace(/[^\P{Cc}\n]/gu, "").replaceAll("\n", "\n  ")}\n`;
}

/** On standard error, which leaves standard output to a command's result. JSON lines, except on a terminal. */
export function createLogger(name: string, level = "info"): Logger {
  const stderr = pino.destination({ fd: 2, sync: true });
  const destination = isatty(2) ? { write: (line: string): boolean => stderr.write(readableLine(line)) } : stderr;
  return pino({ name, level, base: { pid: process.pid } }, destination);
}
