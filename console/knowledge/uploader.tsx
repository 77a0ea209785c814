import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Contract } from "../../client/types.js";
import { codedError } from "../../contracts/errors/errors.js";
import { LIMITS } from "../../contracts/values/limits.js";
import { failureOf, fetchWithProgress, follow, gateway, newKey } from "../base/api.js";
import { useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { mayCall, useMe } from "../base/session.js";
import { term } from "../base/terms.js";
import { Badge } from "../components/layout.js";
import { Problem } from "../components/states.js";
import { Warnings } from "./keeping.js";
import { DocumentLink } from "./links.js";

type Ingested = Contract<never, "ingest">["output"];

interface Job {
  path: string;
  stage: string;
  share?: number;
  result?: Ingested;
  error?: Error;
}

async function ingest(
  file: File,
  path: string,
  workflow: "ingest" | "upload",
  tell: (job: Partial<Job>) => void,
): Promise<Ingested> {
  if (file.size > LIMITS.fileBytes) {
    const most = `${LIMITS.fileBytes / 2 ** 20} MiB`;
    throw codedError("PAYLOAD_TOO_LARGE", t(`A file holds at most ${most}.`, `文件不能超过 ${most}。`));
  }
  const send = fetchWithProgress((share) => tell({ stage: t("Sending", "上传中"), share }));
  const stored = await gateway(send).call("files.put", file);
  tell({ stage: t("Reading and indexing", "解析与索引中"), share: undefined });
  const started = await gateway().run(workflow, { path, file: stored }, { key: newKey(), waitSeconds: 0 });
  const stop = new AbortController();
  // The outcome comes from the requests below, also if this stream breaks.
  follow(started.runId, stop.signal, (report) => {
    if (report?.message) tell({ stage: report.message, share: report.fraction });
  }).catch(() => {});
  const run = await gateway()
    .settled(started)
    .finally(() => stop.abort());
  if (run.status !== "succeeded" || !run.output) throw failureOf(run);
  return run.output;
}

export function Uploader({ onIngested }: { onIngested(): void }): VNode {
  const me = useMe();
  const [folder, setFolder] = useState(me.knowledge.write[0] ?? "/");
  const [needsConfirming, setNeedsConfirming] = useState(!mayCall(me, "ingest"));
  const [jobs, setJobs] = useState<Job[]>([]);
  const known = useLoad("formats", () => gateway().call("documents.formats", {}));
  const extensions = [...new Set(known.value?.formats.flatMap((format) => format.extensions))];
  const isBusy = jobs.some(({ result, error }) => !result && !error);

  const send = async (files: File[]): Promise<void> => {
    const pathOf = ({ name }: File): string => `/${folder.trim()}/${name}`.replace(/\/+/g, "/");
    setJobs(files.map((file) => ({ path: pathOf(file), stage: term("queued"), share: 0 })));
    for (const [at, file] of files.entries()) {
      const tell = (news: Partial<Job>): void =>
        setJobs((all) => all.map((job, each) => (each === at ? { ...job, ...news } : job)));
      await ingest(file, pathOf(file), needsConfirming ? "upload" : "ingest", tell).then(
        (result) => tell({ result }),
        (error: Error) => tell({ error }),
      );
    }
    onIngested();
  };
  const onFiles = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length > 0) void send(files);
  };
  return (
    <section class="card stack">
      <div class="fields">
        <label>
          {t("Into the folder", "目标文件夹")}
          <input value={folder} onInput={(event) => setFolder(event.currentTarget.value)} />
        </label>
        {mayCall(me, "ingest") && mayCall(me, "upload") && (
          <label class="check">
            <input type="checkbox" checked={needsConfirming} onChange={() => setNeedsConfirming(!needsConfirming)} />
            {t("Hold until confirmed", "确认后才可检索")}
          </label>
        )}
      </div>
      <label class="drop">
        <b>{t("Choose files, or drop them here", "选择文件，或拖放到此处")}</b>
        <small>{t("A file replaces the document of the same name.", "同名文档将被替换。")}</small>
        <small>{extensions.join(" ")}</small>
        <input type="file" multiple disabled={isBusy} onChange={onFiles} />
      </label>
      {jobs.map(({ path, stage, share, result, error }, at) => (
        <div key={at} class="stack">
          <div class="row spread">
            {result ? <DocumentLink path={result.path} /> : <span>{path}</span>}
            {result || error ? (
              <Badge code={result?.status ?? "failed"} />
            ) : (
              <span class="muted" role="status">
                {stage} <progress key={share === undefined} value={share} />
              </span>
            )}
          </div>
          <Warnings of={result?.warnings} />
          <Problem error={error} />
        </div>
      ))}
    </section>
  );
}
