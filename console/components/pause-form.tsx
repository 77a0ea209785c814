import type { VNode } from "preact";
import { t } from "../base/language.js";

interface Props {
  isBusy: boolean;
  /** The form's one field is `reason`. */
  onSubmit(event: SubmitEvent): void;
  onBack(): void;
}

export function PauseForm({ isBusy, onSubmit, onBack }: Props): VNode {
  return (
    <form class="row" onSubmit={onSubmit}>
      <input name="reason" aria-label={t("Reason", "原因")} placeholder={t("Reason", "原因")} maxLength={2000} />
      <button type="submit" class="danger" disabled={isBusy}>
        {t("Pause", "暂停")}
      </button>
      <button type="button" disabled={isBusy} onClick={onBack}>
        {t("Back", "返回")}
      </button>
    </form>
  );
}
