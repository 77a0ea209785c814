import type { RunView, SkillResult } from "../contracts/runtime/views.js";
import { t } from "./language.js";
import { type Query, withQuery } from "./router.js";
import { token } from "./session.js";

export const UNAUTHENTICATED = "bureau:unauthenticated";

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly runId?: string,
  ) {
    super(message);
  }
}

function unreachable(): ApiError {
  return new ApiError("GATEWAY_UNREACHABLE", t("The gateway does not answer.", "无法连接网关。"));
}

function problemOf(status: number, body: string): ApiError {
  if (status === 401) dispatchEvent(new Event(UNAUTHENTICATED));
  try {
    const { code, detail, runId } = JSON.parse(body);
    return code ? new ApiError(code, detail, runId) : unreachable();
  } catch {
    return unreachable();
  }
}

function authorization(): string {
  // A header takes only Latin-1, and a mistyped token may hold anything.
  return `Bearer ${(token() ?? "").replace(/[^!-~]/g, "?")}`;
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, authorization: authorization() };
  const response = await fetch(path, { ...init, headers, cache: "no-store" }).catch(() => {
    throw unreachable();
  });
  if (!response.ok) throw problemOf(response.status, await response.text());
  return response;
}

export async function get<T>(path: string, query: Query = {}): Promise<T> {
  return (await request(withQuery(path, query))).json();
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return (await request(path, { method: "POST", body: JSON.stringify(body) })).json();
}

/** `crypto.randomUUID` is missing on plain HTTP beyond localhost. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export function failureOf({ runId, error }: Pick<RunView, "runId" | "error">): ApiError {
  const unfinished = t(
    "The run has not finished. Its page says what it waits for.",
    "运行尚未结束，可在运行页查看原因。",
  );
  return new ApiError(error?.code ?? "RUN_UNFINISHED", error?.message ?? unfinished, runId);
}

export async function invoke<T>(skill: string, input: object): Promise<T> {
  const result = await post<SkillResult>(`/v1/skills/${skill}/invoke`, { input });
  if (!result.success) throw failureOf(result);
  return result.data as T;
}

/** Through XMLHttpRequest, since `fetch` does not report an upload's progress. */
export function upload(file: File, onProgress: (share: number) => void): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", "/v1/files");
    xhr.setRequestHeader("authorization", authorization());
    xhr.setRequestHeader("content-type", "application/octet-stream");
    xhr.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
    xhr.onerror = () => reject(unreachable());
    xhr.onload = () =>
      xhr.status === 200 ? resolve(JSON.parse(xhr.responseText)) : reject(problemOf(xhr.status, xhr.responseText));
    xhr.send(file);
  });
}
