import { BureauClient } from "../../client/client.js";
import type { Contract } from "../../client/types.js";
import { BureauError } from "../../contracts/errors/errors.js";
import type { RunView } from "../../contracts/runtime/views.js";
import { t } from "./language.js";
import { token } from "./session.js";

export const UNAUTHENTICATED = "bureau:unauthenticated";

type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface ShownProgress {
  message?: string;
  fraction?: number;
}

/** The client of whoever is signed in. It repeats nothing, since the pages poll and show what failed. */
export function gateway(send: Fetch = fetch): BureauClient {
  return new BureauClient({
    url: location.origin,
    // A header takes only Latin-1, and a mistyped token may hold anything.
    token: (token() ?? "").replace(/[^!-~]/g, "?"),
    patienceMs: 0,
    async fetch(url, init) {
      const response = await send(url, { ...init, cache: "no-store" });
      if (response.status === 401) dispatchEvent(new Event(UNAUTHENTICATED));
      return response;
    },
  });
}

export const call: BureauClient["call"] = (name, input) => gateway().call(name, input);

/** `crypto.randomUUID` is missing on plain HTTP beyond localhost. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export function failureOf({ runId, error }: Pick<RunView, "runId" | "error">): BureauError {
  const unfinished = t(
    "The run has not finished. Its page says what it waits for.",
    "运行尚未结束，可在运行页查看原因。",
  );
  return new BureauError(error?.code ?? "RUN_UNFINISHED", error?.message ?? unfinished, { details: { runId } });
}

export async function invoke<Skill extends string>(
  skill: Skill,
  input: Contract<never, Skill>["input"],
): Promise<Contract<never, Skill>["output"]> {
  const result = await gateway().invoke(skill, input);
  if (!result.success) throw failureOf(result);
  return result.data;
}

/** A `fetch` through XMLHttpRequest, which alone reports an upload's progress. */
export function fetchWithProgress(onProgress: (share: number) => void): Fetch {
  return (url, { method = "POST", headers, body }) =>
    new Promise((resolve, reject) => {
      const xhr = new XMLHttpRequest();
      xhr.open(method, url);
      for (const [name, value] of new Headers(headers)) xhr.setRequestHeader(name, value);
      xhr.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
      xhr.onerror = reject;
      xhr.onload = () => {
        const type = xhr.getResponseHeader("content-type") ?? "";
        resolve(new Response(xhr.responseText, { status: xhr.status, headers: { "content-type": type } }));
      };
      xhr.send(body instanceof Blob ? body : null);
    });
}

/** Reads server-sent events with `fetch`, since `EventSource` cannot send a token. */
export async function follow(
  runId: string,
  signal: AbortSignal,
  onEvent: (progress?: ShownProgress) => void,
): Promise<void> {
  const { body } = await gateway().follow(runId, signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const piece = await reader?.read();
    if (!piece || piece.done) return;
    const events = (rest + piece.value).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of events) {
      const [, type, data = ""] = /(?:^|\n)event: ([^\n]+)\ndata: ([^\n]+)/.exec(event) ?? [];
      if (type) onEvent(type === "progress" ? JSON.parse(data) : undefined);
    }
  }
}
