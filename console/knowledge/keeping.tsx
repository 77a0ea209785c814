import type { VNode } from "preact";
import type { Contract } from "../../client/types.js";
import type { Warning } from "../../contracts/knowledge/document.js";
import type { DocumentRecord } from "../../contracts/knowledge/records.js";
import { call, invoke } from "../base/api.js";
import { submitting, useAction, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { mayCall, useMe } from "../base/session.js";
import { term } from "../base/terms.js";
import { Problem } from "../components/states.js";
import { DATE_FIELDS } from "./library.js";
import { placeOf } from "./links.js";

type Change = Omit<Contract<never, "knowledge.update">["input"], "path">;

export function Warnings({ of = [] }: { of?: Warning[] }): VNode {
  return (
    <>
      {of.map(({ code, message, locator }, at) => (
        <p key={at} class="notice warn">
          {message} {placeOf(locator)} <code>{code}</code>
        </p>
      ))}
    </>
  );
}

/** For those who may write the document: its parser's warnings, and the changes that they may make. */
export function Keeping({ document, onChange }: { document: DocumentRecord; onChange(): void }): VNode {
  const { source: path, version, state, dates, validity } = document;
  const parsed = useLoad(version, () => call("documents.warnings", { path }));
  const { run, isBusy, error } = useAction();
  const update = (change: Change): Promise<void> =>
    run(() => invoke("knowledge.update", { path, version, ...change }).then(onChange));
  const correct = submitting(({ reason, ...given }) => {
    const changed = DATE_FIELDS.filter((field) => (given[field] || null) !== dates[field]);
    const corrections = Object.fromEntries(changed.map((field) => [field, given[field] || null]));
    if (changed.length > 0) update({ action: "correct", dates: corrections, reason });
  });
  const button = (action: Change["action"], label: string, look?: string): VNode => (
    <button type="button" class={look} disabled={isBusy} onClick={() => update({ action })}>
      {label}
    </button>
  );
  return (
    <>
      <Warnings of={parsed.value?.warnings.filter(({ message }) => !validity.conflicts.includes(message))} />
      <Problem error={error ?? parsed.error} />
      {mayCall(useMe(), "knowledge.update") && (
        <>
          <div class="row">
            {state === "awaiting_confirmation" && button("confirm", t("Confirm", "确认入库"), "primary")}
            {state === "active" && button("deprecate", t("Deprecate", "停用"), "danger")}
            {(state === "deprecated" || state === "quarantined") && button("restore", t("Restore", "恢复"))}
          </div>
          <details>
            <summary>{t("Correct the dates", "更正日期")}</summary>
            <form class="stack" onSubmit={correct}>
              {DATE_FIELDS.map((field) => (
                <label key={field}>
                  {term(field)}
                  <input type="date" name={field} defaultValue={dates[field] ?? ""} />
                </label>
              ))}
              <label>
                {t("Reason", "原因")}
                <input name="reason" required maxLength={2000} />
              </label>
              <button type="submit" disabled={isBusy}>
                {t("Save", "保存")}
              </button>
            </form>
          </details>
        </>
      )}
    </>
  );
}
