import type { VNode } from "preact";
import type { SourceView } from "../../contracts/api/sources.js";
import type { SyncNote, SyncReport } from "../../contracts/knowledge/sync.js";
import { call } from "../base/api.js";
import { duration, time } from "../base/format.js";
import { useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { term } from "../base/terms.js";
import { Badge, Facts, Heading } from "../components/layout.js";
import { useRowActions } from "../components/row-actions.js";
import { Empty, Loaded, Problem } from "../components/states.js";
import { AddressLink } from "../knowledge/links.js";

function Notes({ title, notes, count }: { title: string; notes: SyncNote[]; count: number }): VNode | null {
  if (count === 0) return null;
  return (
    <details>
      <summary>
        {title} ({count})
      </summary>
      <ul class="text">
        {notes.map(({ path, address, reason }, at) => (
          <li key={at}>
            {address ? <AddressLink address={address} /> : path}: {reason}
          </li>
        ))}
      </ul>
      {count > notes.length && (
        <small>{t(`And ${count - notes.length} more.`, `另有 ${count - notes.length} 项。`)}</small>
      )}
    </details>
  );
}

function Outcome({ report, reviewId }: { report: SyncReport; reviewId?: string }): VNode {
  const { error, held, counts, failed, leftOut } = report;
  return (
    <>
      {error && <p class="notice bad">{error.message}</p>}
      {held && (
        <p class="notice warn">
          {t(
            `It no longer lists ${held.count} of its ${held.of} documents, so none of them was deleted.`,
            `${held.of} 份文档中有 ${held.count} 份不再列出，因此均未删除。`,
          )}{" "}
          {reviewId ? (
            <a href="/reviews">{t("Decide", "去审核")}</a>
          ) : (
            t("A person chose to keep them.", "已有人决定保留。")
          )}
        </p>
      )}
      <Notes title={t("Out of date", "未能更新")} notes={failed} count={counts.failed} />
      <Notes title={t("Left out", "未收录")} notes={leftOut} count={counts.leftOut} />
    </>
  );
}

function changesIn({ counts: { added, updated, deleted } }: SyncReport): string {
  return t(`${added} added, ${updated} updated, ${deleted} deleted`, `新增 ${added}，更新 ${updated}，删除 ${deleted}`);
}

function SourceCard({ view, onChange }: { view: SourceView; onChange(): void }): VNode {
  const { name: source, description, folders, trust, everyMs, documents, isSyncing, maySync, last } = view;
  const { error, act, button } = useRowActions(onChange);
  const report = last?.report;
  const state = report && (report.ok ? "succeeded" : report.held ? "held" : "failed");
  return (
    <section class="card" aria-label={source}>
      <div class="row spread">
        <h2>
          {source} {state && <Badge code={state} />} {isSyncing && <Badge code="running" />}
        </h2>
        {maySync && button(t("Sync now", "立即同步"), () => act(call("sources.sync", { source, wait: 2 })))}
      </div>
      <Problem error={error} />
      <Facts
        of={[
          [t("From", "来自"), description],
          [t("To", "存入"), folders.join(", ")],
          [t("Trust", "来源类别"), term(trust)],
          [t("Every", "间隔"), everyMs ? duration(everyMs) : t("On demand", "手动")],
          [t("Documents", "文档"), documents],
          [t("Last sync", "上次同步"), report && `${time(report.startedAt)}: ${changesIn(report)}`],
        ]}
      />
      {report && <Outcome report={report} reviewId={last?.reviewId} />}
    </section>
  );
}

export function Sources(): VNode {
  const live = useLoad("", () => call("sources.list", {}), 3000);
  const hint = t(
    "Each is followed by itself: what changes there changes the answers.",
    "来源会自动同步：那里的改动会改变回答。",
  );
  return (
    <>
      <Heading title={t("Sources", "来源")} hint={hint} />
      <Loaded from={live}>
        {({ sources, strays }) => (
          <>
            {sources.length === 0 && <Empty title={t("The team has no source that you keep", "没有由你管理的来源")} />}
            {sources.map((view) => (
              <SourceCard key={view.name} view={view} onChange={live.reload} />
            ))}
            {strays.map(({ source, folder, documents }) => (
              <p key={source + folder} class="notice warn">
                {t(
                  `${documents} documents in ${folder} came from ${source}, and no source follows them now.`,
                  `${folder} 中有 ${documents} 份文档来自 ${source}，现已不再同步。`,
                )}
              </p>
            ))}
          </>
        )}
      </Loaded>
    </>
  );
}
