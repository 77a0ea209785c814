import type { ComponentChildren, VNode } from "preact";
import { ApiError } from "../api.js";
import type { Loading } from "../hooks.js";
import { t } from "../language.js";

export function Problem({ error }: { error?: { message: string; code?: unknown; runId?: string } }): VNode | null {
  if (!error) return null;
  return (
    <p class="notice bad" role="alert">
      {error.message} {typeof error.code === "string" && <code>{error.code}</code>}{" "}
      {error.runId && <a href={`/runs/${error.runId}`}>{t("See the run", "查看运行")}</a>}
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
  if (value === undefined && error instanceof ApiError && error.code.endsWith("_NOT_FOUND"))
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
