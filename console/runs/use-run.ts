import { useEffect, useState } from "preact/hooks";
import { isFinished } from "../../contracts/runtime/run-status.js";
import type { RunView } from "../../contracts/runtime/views.js";
import { call, follow, type ShownProgress } from "../base/api.js";
import { type Loading, useLoad } from "../base/hooks.js";

const POLL_MS = 3000;

/** A run, kept current. One that waits for a person is only polled, since a browser has few connections. */
export function useRun(runId: string): Loading<RunView> & { progress?: ShownProgress } {
  const [hasEnded, setEnded] = useState(false);
  const [progress, setProgress] = useState<ShownProgress>();
  const run = useLoad(runId, () => call("runs.get", { runId }), hasEnded ? undefined : POLL_MS);
  const { value: { status, webhook } = {}, reload } = run;
  const isOver = status !== undefined && isFinished(status) && webhook?.status !== "pending";
  useEffect(() => setEnded(isOver), [isOver]);
  useEffect(() => {
    if (status !== "running") return;
    const stop = new AbortController();
    // Polling goes on if the stream breaks, and reports the failure.
    follow(runId, stop.signal, (report) => (report ? setProgress(report) : reload())).catch(() => {});
    return () => stop.abort();
  }, [runId, status, reload]);
  return { ...run, progress: status === "running" ? progress : undefined };
}
