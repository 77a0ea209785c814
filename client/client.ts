import type { ChatReply } from "../contracts/api/chat.js";
import type { Problem } from "../contracts/api/declaration.js";
import type { Readiness } from "../contracts/api/deployment.js";
import type { OperationName, Output } from "../contracts/api/operations.js";
import { BureauError, codedError } from "../contracts/errors/errors.js";
import { type Request, requestFor } from "./request.js";
import type { Argument, Contract, Run, Signals, TargetName } from "./types.js";

export interface ClientOptions {
  url: string;
  token: string;
  /** How long to keep trying a request that is safe to repeat, while the gateway is away or busy. */
  patienceMs?: number;
  /** In place of the global `fetch`. */
  fetch?(url: string, init: RequestInit): Promise<Response>;
}

export interface RunOptions {
  /** The same key returns the same run. Without one, each call is a new run. */
  key?: string;
  labels?: Record<string, string>;
  onBehalfOf?: string;
  /** How long to wait for the run to finish or to need a person. Without it, there is no limit. */
  waitSeconds?: number;
}

/** A run's id, or what finds the one open run: the key that it was submitted with, or its labels. */
export type RunAddress = string | (({ key: string } | { labels: Record<string, string> }) & { client?: string });

export interface SignalOptions {
  /** Signals with the same key count once. Without one, each call is a new signal. */
  key?: string;
}

/** A payload that is left out or `null` arrives as `{}`, so only a signal that takes that needs none. */
type SignalArguments<Payload> =
  Record<string, never> extends Payload
    ? [payload?: Payload, options?: SignalOptions]
    : [payload: Exclude<Payload, null>, options?: SignalOptions];

export interface ChatOptions extends RunOptions {
  sessionId?: string;
  /** Inputs that the client knows, such as who is signed in. No message overrides them. */
  inputs?: Record<string, unknown>;
}

const POLL_SECONDS = 25;

/** `URL.canParse` is newer than the browsers that the console supports. */
function isHttpUrl(text: string): boolean {
  try {
    return /^https?:\/\//i.test(text) && Boolean(new URL(text));
  } catch {
    return false;
  }
}

/** Gives the seconds to ask the gateway to wait, until these have passed. */
function countdown(seconds = Number.POSITIVE_INFINITY): () => number {
  const giveUpAt = Date.now() + seconds * 1000;
  return () => Math.max(0, Math.min(POLL_SECONDS, (giveUpAt - Date.now()) / 1000));
}

/** Bureau over HTTP. A refusal throws a `BureauError`, and a run that fails is returned as it is. */
export class BureauClient<Team = never> {
  constructor(private readonly options: ClientOptions) {
    // `fetch` fails on these as it does on an outage, which would be waited out and then blamed on the gateway.
    if (!isHttpUrl(options.url))
      throw codedError("URL_INVALID", "Give the gateway as http://HOST:PORT or https://HOST.");
    if (!/^\s*[!-~]*\s*$/.test(options.token))
      throw codedError("UNAUTHENTICATED", "The token holds a space or a character that no token has.");
  }

  /** Any operation by its name, with its declared input and output. */
  call<Name extends OperationName>(name: Name, input: Argument<Name>): Promise<Output<Name>> {
    return this.perform(name, input);
  }

  /** Waits until the run finishes or needs a person, and outlasts a gateway's restart. */
  async run<Target extends TargetName<Team>>(
    workflow: Target,
    input: Contract<Team, Target>["input"],
    { key = crypto.randomUUID(), waitSeconds, labels, onBehalfOf }: RunOptions = {},
  ): Promise<Run<Contract<Team, Target>["output"]>> {
    const wait = countdown(waitSeconds);
    return this.settled(
      await this.perform("runs.start", { workflow, input, key, labels, onBehalfOf, wait: wait() }),
      wait,
    );
  }

  /** The run once it has finished or needs a person. */
  async settled<Result>(run: Run<Result>, wait = countdown()): Promise<Run<Result>> {
    while (run.status === "running" && wait() > 0)
      run = await this.perform("runs.get", { runId: run.runId, wait: wait() });
    return run;
  }

  invoke<Skill extends TargetName<Team>>(
    name: Skill,
    input: Contract<Team, Skill>["input"],
  ): Promise<Output<"skills.invoke"> & { data?: Contract<Team, Skill>["output"] }> {
    return this.perform("skills.invoke", { name, input });
  }

  /** It is safe to repeat, because it goes with a key. */
  signal<Name extends keyof Signals<Team> & string>(
    to: RunAddress,
    name: Name,
    ...[payload, { key = crypto.randomUUID() } = {}]: SignalArguments<Signals<Team>[Name]>
  ): Promise<Output<"runs.signal">> {
    // The gateway says what is wrong with an id that is missing.
    if (typeof to !== "object" || !to) return this.call("runs.signal", { runId: to, name, payload, key });
    const runKey = "key" in to ? to.key : undefined;
    const label = Object.entries("labels" in to ? to.labels : {}).map((pair) => pair.join("="));
    return this.call("signals.send", { runKey, label, client: to.client, name, payload, key });
  }

  /** Sends one message. It is safe to repeat, because it goes with a key. */
  chat(
    message: string,
    { key = crypto.randomUUID(), waitSeconds: wait, ...rest }: ChatOptions = {},
  ): Promise<ChatReply> {
    return this.call("chat.send", { message, key, wait, ...rest });
  }

  /** A run's events and progress as they come, in the form of server-sent events. */
  follow(runId: string, signal: AbortSignal): Promise<Response> {
    return this.send({ ...requestFor("runs.events", { runId }), headers: { accept: "text/event-stream" }, signal });
  }

  /** What `/ready` says, also when the answer is no. */
  async readiness(): Promise<Readiness> {
    return JSON.parse(await (await this.fetch("/ready", {})).text());
  }

  /** The one place where an answer is taken to have its type: the client loads no schema to check it with. */
  private async perform<Name extends OperationName, Answer>(name: Name, input: Argument<Name>): Promise<Answer> {
    const request = requestFor(name, input);
    for (let giveUpAt: number | undefined; ; ) {
      try {
        const bytes = new Uint8Array(await (await this.send(request)).arrayBuffer().catch(this.unreachable));
        return (request.isDownload ? bytes : JSON.parse(new TextDecoder().decode(bytes))) as Answer;
      } catch (error) {
        giveUpAt ??= Date.now() + (this.options.patienceMs ?? 15_000);
        const mayPass = error instanceof BureauError && error.retryable && !error.details?.runId;
        if (!mayPass || !request.isRepeatable) throw error;
        const pauseMs = Number(error.details?.retryAfter ?? 0.25) * 1000;
        if (Date.now() + pauseMs > giveUpAt) throw error;
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    }
  }

  private async send({ method, path, headers, body, signal }: Request): Promise<Response> {
    const authorization = `Bearer ${this.options.token}`;
    const response = await this.fetch(path, { method, headers: { ...headers, authorization }, body, signal });
    if (response.ok) return response;
    if (!response.headers.get("content-type")?.includes("problem+json")) this.unreachable(response.status);
    const { code, detail, retryable, details }: Problem = await response
      .text()
      .then(JSON.parse)
      .catch(this.unreachable);
    throw new BureauError(code, detail, { retryable, details });
  }

  private fetch(path: string, init: RequestInit): Promise<Response> {
    const { url, fetch: send = fetch } = this.options;
    return send(url.replace(/\/+$/, "") + path, init).catch(this.unreachable);
  }

  private readonly unreachable = (cause: unknown): never => {
    throw codedError("GATEWAY_UNREACHABLE", `No gateway answers at ${this.options.url}.`, { cause });
  };
}
