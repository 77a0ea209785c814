import type { VNode } from "preact";
import { type Cell, toCsv } from "../base/csv.js";
import { t } from "../base/language.js";

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function CsvButton({ name, rows }: { name: string; rows(): Cell[][] }): VNode {
  return (
    <button type="button" onClick={() => save(`${name}.csv`, new Blob([toCsv(rows())], { type: "text/csv" }))}>
      {t("Export CSV", "导出 CSV")}
    </button>
  );
}
