import type { ChatReply } from "../contracts/api/chat.js";
import { BureauError, codedError } from "../contracts/errors/errors.js";
import type { RunView } from "../contracts/runtime/views.js";
import { requireJson } from "../contracts/values/json-values.js";
import type { BlobRef } from "../contracts/values/primitives.js";

export interface ClientOptions {
  url: string;
  token: string;
  /** How long to keep trying a request that is safe to repeat, while the gateway is away or busy. */
  patienceMs?: number;
}

export interface RunOptions {
  /** The same key returns the same run. Without one, each call is a new run. */
  key?: string;
  labels?: Record<string, string>;
  onBehalfOf?: string;
  /** How long to wait for the run to finish or to need a person. Without it, there is no limit. */
  waitSeconds?: number;
}

export interface ChatOptions extends RunOptions {
  sessionId?: string;
  /** Inputs that the client knows, such as who is signed in. No message overrides them. */
  inputs?: Record<string, unknown>;
}

type Query = Record<string, string | number | boolean | string[] | undefined>;

interface Request {
  method: "GET" | "POST";
  path: string;
  body?: Uint8Array | object;
  isRepeatable: boolean;
}

const POLL_SECONDS = 25;

function queryString(query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => [name, String(each)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs as Array<[string, string]>)}` : "";
}

/** Bureau over HTTP. A refusal throws a `BureauError`, and a run that fails is returned as it is. */
export class BureauClient {
  constructor(private readonly options: ClientOptions) {
    // `fetch` fails on these as it does on an outage, which would be waited out and then blamed on the gateway.
    if (!/^https?:\/\//i.test(options.url) || !URL.canParse(options.url))
      throw codedError("URL_INVALID", "Give the gateway as http://HOST:PORT or https://HOST.");
    if (!/^\s*[!-~]*\s*$/.test(options.token))
      throw codedError("UNAUTHENTICATED", "The token holds a space or a character that no token has.");
  }

  async run(workflow: string, input: unknown, options: RunOptions = {}): Promise<RunView> {
    const { key = crypto.randomUUID(), waitSeconds = Number.POSITIVE_INFINITY, labels, onBehalfOf } = options;
    const giveUpAt = Date.now() + waitSeconds * 1000;
    const wait = (): number => Math.max(0, Math.min(POLL_SECONDS, (giveUpAt - Date.now()) / 1000));
    const body = { workflow, input, key, labels, onBehalfOf, wait: wait() };
    let run = await this.json<RunView>({ method: "POST", path: "/v1/runs", body, isRepeatable: true });
    while (run.status === "running" && wait() > 0) run = await this.get(`/v1/runs/${run.runId}`, { wait: wait() });
    return run;
  }

  /** Sends one message. It is safe to repeat, because it goes with a key. */
  chat(message: string, options: ChatOptions = {}): Promise<ChatReply> {
    const { key = crypto.randomUUID(), waitSeconds: wait, ...rest } = options;
    return this.json({ method: "POST", path: "/v1/chat", body: { message, key, wait, ...rest }, isRepeatable: true });
  }

  /** What `/ready` says, also when the answer is no. */
  async readiness<T>(): Promise<T> {
    const response = await fetch(new URL("ready", this.options.url.replace(/\/*$/, "/"))).catch((cause: unknown) => {
      throw codedError("GATEWAY_UNREACHABLE", `No gateway answers at ${this.options.url}.`, { cause });
    });
    return response.json() as Promise<T>;
  }

  upload(bytes: Uint8Array): Promise<BlobRef> {
    return this.json({ method: "POST", path: "/v1/files", body: bytes, isRepeatable: true });
  }

  get<T>(path: string, query: Query = {}): Promise<T> {
    return this.json({ method: "GET", path: path + queryString(query), isRepeatable: true });
  }

  post<T>(path: string, body: object = {}, isRepeatable = false): Promise<T> {
    return this.json({ method: "POST", path, body, isRepeatable });
  }

  async download(path: string, query: Query = {}): Promise<Uint8Array> {
    return this.send({ method: "GET", path: path + queryString(query), isRepeatable: true });
  }

  private async json<T>(request: Request): Promise<T> {
    return JSON.parse(new TextDecoder().decode(await this.send(request)));
  }

  private async send(request: Request): Promise<Uint8Array> {
    if (!(request.body instanceof Uint8Array)) requireJson(request.body, "INPUT_INVALID", "The request");
    for (let giveUpAt: number | undefined; ; ) {
      try {
        return await this.sendOnce(request);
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

  private async sendOnce({ method, path, body }: Request): Promise<Uint8Array> {
    const { url, token } = this.options;
    const isFile = body instanceof Uint8Array;
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": isFile ? "application/octet-stream" : "application/json",
    };
    const unreachable = (cause: unknown): never => {
      throw codedError("GATEWAY_UNREACHABLE", `No gateway answers at ${url}.`, { cause });
    };
    const sent = { method, headers, body: isFile ? body : JSON.stringify(body) };
    const response = await fetch(url.replace(/\/+$/, "") + path, sent).catch(unreachable);
    if (response.ok) return new Uint8Array(await response.arrayBuffer().catch(unreachable));
    if (!response.headers.get("content-type")?.includes("problem+json")) unreachable(response.status);
    const { code, detail, retryable, details } = (await response.json().catch(unreachable)) as BureauError & {
      detail: string;
    };
    throw new BureauError(code, detail, { retryable, details });
  }
}
