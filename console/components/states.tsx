import type { ComponentChildren, VNode } from "preact";
import { hasCode, isBureauError } from "../../contracts/errors/errors.js";
import type { Loading } from "../base/hooks.js";
import { t } from "../base/language.js";

export function Problem({ error }: { error?: { message: string; code?: unknown } }): VNode | null {
  if (!error) return null;
  // A step's recorded failure may have the same code, and means another gateway.
  const thrown = isBureauError(error) ? error : undefined;
  const runId = thrown?.details?.runId;
  const isUnreachable: boolean = hasCode(thrown, "GATEWAY_UNREACHABLE");
  return (
    <p class="notice bad" role="alert">
      {isUnreachable ? t("The gateway does not answer.", "无法连接网关。") : error.message}{" "}
      {typeof error.code === "string" && <code>{error.code}</code>}{" "}
      {typeof runId === "string" && <a href={`/runs/${runId}`}>{t("See the run", "查看运行")}</a>}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Busy({ children }: { children?: ComponentChildren }): VNode {
  return (
    <p class="spinner" role="status">
      {children ?? t("Loading…", "加载中…")}
    </p>
  );
}

/** What was loaded last stays in view, and in its place, when a later request fails. */
export function Loaded<T>({ from, children }: { from: Loading<T>; children(value: T): ComponentChildren }): VNode {
  const { value, error, reload } = from;
  if (value === undefined && !error) return <Busy />;
  if (value === undefined && isBureauError(error) && error.code.endsWith("_NOT_FOUND"))
    return <Empty title={t("Not found", "未找到")}>{error.message}</Empty>;
  return (
    <>
      {error && (
        <div class={value === undefined ? undefined : "toast"}>
          <Problem error={error} />
        </div>
      )}
      {value === undefined ? (
        <button type="button" class="more" onClick={reload}>
          {t("Try again", "重试")}
        </button>
      ) : (
        children(value)
      )}
    </>
  );
}
