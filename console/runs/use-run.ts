import { useEffect, useState } from "preact/hooks";
import { isFinished } from "../../contracts/runtime/run-status.js";
import type { RunView } from "../../contracts/runtime/views.js";
import { get, request } from "../api.js";
import { type Loading, useLoad } from "../hooks.js";

const POLL_MS = 3000;

export interface Progress {
  message?: string;
  fraction?: number;
}

/** Reads server-sent events with `fetch`, since `EventSource` cannot send a token. */
export async function follow(
  runId: string,
  signal: AbortSignal,
  onEvent: (progress?: Progress) => void,
): Promise<void> {
  const { body } = await request(`/v1/runs/${runId}/events`, { signal, headers: { accept: "text/event-stream" } });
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

/** A run, kept current. One that waits for a person is only polled, since a browser has few connections. */
export function useRun(runId: string): Loading<RunView> & { progress?: Progress } {
  const [hasEnded, setEnded] = useState(false);
  const [progress, setProgress] = useState<Progress>();
  const run = useLoad(runId, () => get<RunView>(`/v1/runs/${runId}`), hasEnded ? undefined : POLL_MS);
  const { value: { status } = {}, reload } = run;
  useEffect(() => {
    setEnded(status !== undefined && isFinished(status));
    if (status !== "running") return;
    const stop = new AbortController();
    // Polling goes on if the stream breaks, and reports the failure.
    follow(runId, stop.signal, (report) => (report ? setProgress(report) : reload())).catch(() => {});
    return () => stop.abort();
  }, [runId, status, reload]);
  return { ...run, progress: status === "running" ? progress : undefined };
}
