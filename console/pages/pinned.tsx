import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Output } from "../../contracts/api/operations.js";
import type { FlagReason, PinnedAnswerView } from "../../contracts/api/pinned-answers.js";
import { call } from "../base/api.js";
import { useAction, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { currentQuery } from "../base/router.js";
import { mayCall, useMe } from "../base/session.js";
import { Badge, Facts, Heading } from "../components/layout.js";
import { Empty, Loaded, Problem } from "../components/states.js";
import { DocumentLink } from "../knowledge/links.js";
import { GoldenButton, PinButton, PinForm, SavedNotes } from "../knowledge/pin-form.js";

const FLAGS: Record<FlagReason, [en: string, zh: string]> = {
  changed: ["has changed.", "已变更。"],
  amended: ["has been amended.", "已被修改。"],
  expired: ["has expired.", "已失效。"],
  deprecated: ["is deprecated.", "已停用。"],
  deleted: ["is deleted.", "已删除。"],
};

function Other({ path }: { path: string | null }): VNode {
  return path ? <DocumentLink path={path} /> : <span>{t("A document that you may not read", "您无权阅读的文档")}</span>;
}

function PinnedCard({ pinned, onChange }: { pinned: PinnedAnswerView; onChange(): void }): VNode {
  const { path, question, wordings, answer, passage, restsOn, flags, state, standing, isGiven } = pinned;
  const [mode, setMode] = useState<"editing" | "removing">();
  const [saved, setSaved] = useState<Output<"answers.edit">>();
  const { run, isBusy, error } = useAction();
  const mayRemove = mayCall(useMe(), "knowledge.delete");
  const button = (label: string, onClick: () => unknown): VNode => (
    <button type="button" disabled={isBusy} onClick={onClick}>
      {label}
    </button>
  );
  const act = (operation: "answers.confirm" | "answers.unpin") => () =>
    run(() => call(operation, { path }).then(onChange));
  return (
    <article class="card stack">
      <h2 class="text">
        {question} {flags.length > 0 && <span class="badge warn">{t("Flagged", "待复核")}</span>}{" "}
        {!isGiven && <span class="badge bad">{t("Not given", "未生效")}</span>}{" "}
        {!isGiven && flags.length === 0 && <Badge code={state === "active" ? standing : state} />}
      </h2>
      {flags.map((flag, at) => (
        <p key={at} class="notice warn">
          <Other path={flag.path} /> {t(...FLAGS[flag.reason])}
        </p>
      ))}
      {mode === "editing" ? (
        <PinForm
          questions={[question]}
          edited={pinned}
          onSaved={(edited) => [setSaved(edited), setMode(undefined), onChange()]}
          onCancel={() => setMode(undefined)}
        />
      ) : (
        <>
          <p class="text">{answer ?? passage?.quote}</p>
          <Facts
            of={[
              [t("Passage of", "段落出自"), passage && <Other path={passage.path} />],
              [t("Also asked as", "其他问法"), wordings.join(" | ")],
              [
                t("Rests on", "依据"),
                restsOn.length > 0 &&
                  restsOn.map((each, at) => (
                    <div key={at}>
                      <Other path={each} />
                    </div>
                  )),
              ],
              [t("Author", "作者"), pinned.author],
              [t("Last changed or confirmed", "最近修改或确认"), `${pinned.confirmedOn} · ${pinned.confirmedBy}`],
              [t("First day", "起始日"), pinned.firstDay],
              [t("Last day", "截止日"), pinned.lastDay],
              [t("Path", "路径"), <DocumentLink key={path} path={path} />],
            ]}
          />
          {saved && <SavedNotes saved={saved} />}
          <Problem error={error} />
          <div class="row">
            {flags.length > 0 && button(t("It is still right", "确认仍然正确"), act("answers.confirm"))}
            {button(t("Edit", "编辑"), () => setMode("editing"))}
            <GoldenButton path={path} />
            {mayRemove &&
              button(mode ? t("Keep it", "保留") : t("Remove", "移除"), () => setMode(mode ? undefined : "removing"))}
            {mode === "removing" && button(t("Yes, remove it", "确定移除"), act("answers.unpin"))}
          </div>
        </>
      )}
    </article>
  );
}

export function Pinned(): VNode {
  const { path = "/" } = currentQuery();
  const listed = useLoad(path, () => call("answers.pinned", { folder: path }));
  return (
    <>
      <Heading
        title={t("Pinned answers", "指定答案")}
        hint={t("Each is given for its question and its rewordings.", "每条只用于回答对应的问题及其不同问法。")}
      >
        {path !== "/" && <a href="/pinned">{t("Show all", "显示全部")}</a>}
      </Heading>
      <div class="card stack">
        <PinButton questions={[]} onPinned={listed.reload} />
      </div>
      <Loaded from={listed}>
        {({ pinnedAnswers }) => (
          <>
            {pinnedAnswers.length === 0 && <Empty title={t("No answer is pinned", "还没有指定答案")} />}
            {pinnedAnswers.map((pinned) => (
              <PinnedCard key={pinned.path} pinned={pinned} onChange={listed.reload} />
            ))}
          </>
        )}
      </Loaded>
    </>
  );
}
