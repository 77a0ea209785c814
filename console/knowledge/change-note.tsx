import type { VNode } from "preact";
import type { NodeChange } from "../../contracts/knowledge/links.js";
import { t } from "../base/language.js";
import { DocumentLink } from "./links.js";

export function actionOf({ action, node }: NodeChange): string {
  if (node === null)
    return t(
      "A part of this document is changed, and which one cannot be told",
      "本文件部分内容有修改，无法确定具体条款",
    );
  if (action === "replaces") return t("Replaced", "替换");
  if (action === "inserts") return t("Inserted", "新增");
  return action === "repeals" ? t("Repealed", "废止") : t("Amended", "修改");
}

export function ChangeNote({ change }: { change: NodeChange }): VNode {
  const { from, state, words, by } = change;
  const facts = [
    words && `${words.old} → ${words.new}`,
    from && t(`from ${from}`, `${from} 起`),
    state === "coming" && t("not yet in force", "尚未生效"),
    state === "overtaken" && t("changed again since", "此后再次修改"),
  ].filter(Boolean);
  return (
    <div role="note" class={state === "in_force" ? "notice warn change" : "notice change"}>
      <b>{actionOf(change)}</b> {facts.join(" · ")}
      {by && <p class="text">{by.quote}</p>}
      <small>
        {by ? (
          <DocumentLink path={by.source} highlight={by.quote.split("\n")[0]} chunk={by.chunkIds[0]}>
            {by.title}
          </DocumentLink>
        ) : (
          t("The notice cannot be shown to you. Ask the document's keeper.", "无法向您显示该通知，请联系文档管理员。")
        )}
      </small>
    </div>
  );
}
