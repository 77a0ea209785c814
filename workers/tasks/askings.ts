import { codedError } from "../../contracts/errors/errors.js";
import { canonical } from "../../contracts/values/canonical.js";
import type { Body } from "./task-client.js";
import type { Watch } from "./watched.js";

type Unnumbered<Request> = Request extends unknown ? Omit<Request, "occurrence"> : never;
export type Question = Unnumbered<Body<"call" | "sleep" | "waitFor" | "review" | "label">>;

export interface Asking {
  /** Questions that are the same have one name, and are told apart by their order. */
  name: string;
  occurrence: number;
  ref: string;
  question: Question;
  state: "unsent" | "sent" | "recorded";
  /** How many answers the code had been given when it asked. */
  after: number;
  /** A later wait for its signal has taken its place. */
  isReplaced?: boolean;
  watch: Watch;
  promise: Promise<unknown>;
  resolve(output: unknown): void;
  reject(error: unknown): void;
}

/** Its signal is kept until the code awaits it again, or makes another wait for it. */
export function isSetAside({ question, watch }: Asking): boolean {
  return question.op === "waitFor" && watch.isLeft;
}

export function signalOf({ question }: Asking): string | undefined {
  return question.op === "waitFor" ? question.input.signal : undefined;
}

function matchOf({ question }: Asking): Record<string, unknown> {
  return (question.op === "waitFor" && question.input.match) || {};
}

function mayBothMatch(one: Record<string, unknown>, other: Record<string, unknown>): boolean {
  return Object.keys(one).every((field) => !(field in other) || canonical(one[field]) === canonical(other[field]));
}

/** A wait that lost its race gives way to the next for the same signal. One that may have is an error, not a guess. */
export function waitToReplace(asked: Asking[], terms: Body<"waitFor">["input"], given: number): Asking | undefined {
  const { signal, match = {} } = terms;
  const rivals = asked.filter((other) => signalOf(other) === signal && mayBothMatch(match, matchOf(other)));
  if (rivals.some(({ watch, after }) => watch.isBlocking && after < given)) {
    const choices = "Make one wait before the loop and race it again, or tell the two apart with `match`";
    throw codedError(
      "SIGNAL_CONTESTED",
      `An earlier wait for ${signal} is still awaited, perhaps by a function that lost a race, and would swallow the signal. ${choices}.`,
    );
  }
  return rivals.find((other) => isSetAside(other) && canonical(matchOf(other)) === canonical(match));
}
