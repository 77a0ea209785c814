import type { VNode } from "preact";
import type { Contract } from "../../client/types.js";
import type { Warning } from "../../contracts/knowledge/document.js";
import { call, invoke } from "../base/api.js";
import { useAction, useLoad } from "../base/hooks.js";
import { t } from "../base/language.js";
import { mayCall, useMe } from "../base/session.js";
import { Problem } from "../components/states.js";
import { Corrections } from "./corrections.js";
import type { WholeDocument } from "./library.js";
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
export function Keeping({ whole, onChange }: { whole: WholeDocument; onChange(): void }): VNode {
  const { source: path, version, state, validity } = whole.document;
  const parsed = useLoad(version, () => call("documents.warnings", { path }));
  const { run, isBusy, error } = useAction();
  const update = (change: Change): Promise<void> =>
    run(() => invoke("knowledge.update", { path, version, ...change }).then(onChange));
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
          <Corrections
            whole={whole}
            isBusy={isBusy}
            correct={(correction) => update({ action: "correct", ...correction })}
          />
        </>
      )}
    </>
  );
}
