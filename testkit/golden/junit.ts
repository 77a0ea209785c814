import { indexBy } from "../../contracts/values/collections.js";
import type { CaseResult } from "./runner.js";

/** XML 1.0 has no way to write most control characters, so they are dropped. */
function escaped(text: unknown): string {
  return String(text)
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\uFFFE\uFFFF]/gu, "")
    .replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function element(name: string, attributes: Record<string, unknown>, content = ""): string {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escaped(value)}"`,
  );
  return `<${name}${written.join("")}>${content}</${name}>\n`;
}

function totals(results: CaseResult[]): Record<string, number> {
  const time = results.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
  return { tests: results.length, failures: results.filter(({ passed }) => !passed).length, time };
}

function testCase({ name, suite, file, line, passed, kind, problems, durationMs }: CaseResult): string {
  const failure = passed ? "" : element("failure", { type: kind, message: problems[0] }, escaped(problems.join("\n")));
  return element("testcase", { name, classname: suite, file, line, time: durationMs / 1000 }, failure);
}

export function junitOf(results: CaseResult[]): string {
  const suites = [...indexBy(results, ({ suite }) => [suite])].map(([name, own]) =>
    element("testsuite", { name, ...totals(own) }, `\n${own.map(testCase).join("")}`),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals(results), `\n${suites.join("")}`)}`;
}
