import type { VNode } from "preact";
import { t } from "../base/language.js";
import { currentQuery, withQuery } from "../base/router.js";

/** Links for a list that the API pages by the cursor `name`. */
export function Pager({ name, next }: { name: string; next: number | undefined }): VNode {
  const query = currentQuery();
  const at = (cursor?: number): string => withQuery(location.pathname, { ...query, [name]: cursor });
  return (
    <div class="row spread">
      <span>{query[name] && <a href={at()}>← {t("First page", "第一页")}</a>}</span>
      {next !== undefined && <a href={at(next)}>{t("Next page", "下一页")} →</a>}
    </div>
  );
}
