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
  constructor(
    readonly locate: (path: TeamPath) => FilePlace,
    readonly found: TeamProblem[] = [],
    private readonly path: TeamPath = [],
  ) {}

  /** The same collection, for reporting on a part that lies further in. */
  at(...keys: TeamPath): Problems {
    return new Problems(this.locate, this.found, [...this.path, ...keys]);
  }

  error(code: string, text: string, severity: TeamProblem["severity"] = "error"): void {
    const place = this.locate(this.path);
    const message = this.path.length > 0 ? `${this.path.map(String).join(".")}: ${text}` : text;
    if (!this.found.some((known) => known.message === message && known.line === place.line))
      this.found.push({ severity, code, message, ...place });
  }

  warn(code: string, text: string): void {
    this.error(code, text, "warning");
  }

  get hasErrors(): boolean {
    return this.found.some(({ severity }) => severity === "error");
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
