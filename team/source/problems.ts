import { type BureauError, codedError } from "../../contracts/errors/errors.js";

export interface FilePlace {
  file: string;
  line?: number;
}

export interface TeamProblem extends FilePlace {
  severity: "error" | "warning";
  code: string;
  message: string;
}

/** A position in the team, such as ["workflows", "ask", "steps", "search"]. */
export type TeamPath = readonly PropertyKey[];

/** Collects everything wrong with a team, so that its author sees it all at once. */
export class Problems {
  readonly found: TeamProblem[] = [];

  constructor(readonly locate: (path: TeamPath) => FilePlace) {}

  error(path: TeamPath, code: string, message: string): void {
    this.add("error", path, code, message);
  }

  warn(path: TeamPath, code: string, message: string): void {
    this.add("warning", path, code, message);
  }

  get hasErrors(): boolean {
    return this.found.some(({ severity }) => severity === "error");
  }

  private add(severity: TeamProblem["severity"], path: TeamPath, code: string, text: string): void {
    const place = this.locate(path);
    const message = path.length > 0 ? `${path.map(String).join(".")}: ${text}` : text;
    if (!this.found.some((known) => known.message === message && known.line === place.line))
      this.found.push({ severity, code, message, ...place });
  }
}

export function describePlace({ file, line }: FilePlace): string {
  return line ? `${file}:${line}` : file;
}

export function describeProblem(problem: TeamProblem): string {
  return `${describePlace(problem)}: ${problem.severity}: ${problem.message}`;
}

export function teamError(problems: TeamProblem[]): BureauError {
  const errors = problems.filter(({ severity }) => severity === "error");
  return codedError("TEAM_INVALID", `The team has mistakes:\n${errors.map(describeProblem).join("\n")}`, {
    details: { problems: errors },
  });
}
