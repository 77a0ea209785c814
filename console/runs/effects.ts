import type { RunView } from "../../contracts/runtime/views.js";
import { t } from "../base/language.js";

const STEPS_NAMED = 5;

export function effectLines({ effectsThatStay = [] }: RunView): string[] {
  return effectsThatStay.map(({ description, steps, certain }) => {
    const named = steps.length > STEPS_NAMED ? t(`${steps.length} steps`, `${steps.length} 个步骤`) : steps.join(", ");
    return `${description} (${named}${certain ? "" : t(", perhaps", "，可能已生效")})`;
  });
}

export function cancelQuestion(run: RunView): string {
  const lines = effectLines(run).map((line) => `• ${line}`);
  return [
    t("Stop this run? Only steps that have a compensation are undone.", "停止此运行？只有设有补偿操作的步骤会被撤销。"),
    lines.length > 0
      ? t("These effects stay:", "以下操作不会撤销：")
      : t("So far, no effect would stay.", "目前没有无法撤销的操作。"),
    ...lines,
  ].join("\n");
}
