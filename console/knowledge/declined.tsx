import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { DeclinedGroup } from "../../contracts/api/answers.js";
import type { DeclineReason } from "../../contracts/knowledge/answer.js";
import { call } from "../base/api.js";
import { time } from "../base/format.js";
import { type Loading, useAction, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { withQuery } from "../base/router.js";
import { mayWrite, useMe } from "../base/session.js";
import { Busy, Problem } from "../components/states.js";
import { DocumentLink } from "./links.js";
import { mayPin, PinButton } from "./pin-form.js";
import { WhyLink } from "./why-link.js";

const REASONS: Record<DeclineReason, [en: string, zh: string]> = {
  no_match: ["Nothing matched well enough", "没有足够匹配的内容"],
  other_subject: ["The closest is about something else", "最接近的内容另有所指"],
  expired: ["The document has expired", "文档已失效"],
  not_yet_effective: ["The document is not yet in force", "文档尚未生效"],
  draft: ["The document is a draft", "文档仍是草案"],
  changed: ["The clause was changed", "条款已被修改"],
};

/** Loads again for as long as the gateway has questions left to group. */
export function useGrouping<Report extends { pending: number }>(
  key: string,
  load: () => Promise<Report>,
): Loading<Report> {
  const loading = useLoad(key, load);
  useEffect(() => {
    if (loading.value?.pending) loading.reload();
  }, [loading.value]);
  return loading;
}

export function StillGrouping({ pending }: { pending: number }): VNode | null {
  return pending > 0 ? (
    <Busy>{t(`${pending} questions are still being grouped…`, `还有 ${pending} 个问题正在归类…`)}</Busy>
  ) : null;
}

async function addWording(path: string, wording: string): Promise<void> {
  const { pinnedAnswers } = await call("answers.pinned", { folder: path });
  await call("answers.edit", { path, wordings: [...(pinnedAnswers[0]?.wordings ?? []), wording] });
}

export function DeclinedCard({ group, onChange }: { group: DeclinedGroup; onChange?(): void }): VNode {
  const { question, count, lastAskedAt, reasons, closest, wordings, pinnedAnswer } = group;
  const me = useMe();
  const { run, isBusy, error } = useAction();
  const mayAdd = onChange && pinnedAnswer && mayPin(me) && mayWrite(me, pinnedAnswer);
  return (
    <article class="card stack">
      <h3 class="text">
        {question} <span class="badge">{t(`Asked ${count}×`, `${count} 次提问`)}</span>{" "}
        {pinnedAnswer && (
          <a class="badge good" href={withQuery(mayPin(me) ? "/pinned" : "/documents", { path: pinnedAnswer })}>
            {t("Now answered", "现已有答案")}
          </a>
        )}
      </h3>
      <small>
        {Object.entries(reasons).map(([reason, times]) => `${t(...REASONS[reason as DeclineReason])} (${times}) · `)}
        {t("last asked", "最近提问")} {time(lastAskedAt)} <WhyLink question={question} />
      </small>
      <ul class="wordings">
        {wordings.map((wording) => (
          <li key={wording.question} class="row">
            <a class="text" href={`/runs/${wording.runId}`}>
              {wording.question}
            </a>
            <small>{wording.count}×</small>
            {pinnedAnswer && !wording.pinnedAnswer && <span class="badge warn">{t("Still open", "仍未回答")}</span>}
            {mayAdd && !wording.pinnedAnswer && (
              <button
                type="button"
                disabled={isBusy}
                onClick={() => run(() => addWording(pinnedAnswer, wording.question).then(onChange))}
              >
                {t("Give it that answer", "使用同一答案")}
              </button>
            )}
          </li>
        ))}
      </ul>
      {closest.length > 0 && (
        <small class="row">
          {t("Closest documents:", "最接近的文档：")}
          {closest.map(({ source }) => (
            <DocumentLink key={source} path={source} />
          ))}
        </small>
      )}
      <Problem error={error} />
      <PinButton
        questions={wordings.map((each) => each.question)}
        near={closest.map(({ source }) => source)}
        onPinned={onChange}
      />
    </article>
  );
}
