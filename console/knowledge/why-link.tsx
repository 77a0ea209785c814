import type { VNode } from "preact";
import { t } from "../base/language.js";
import { withQuery } from "../base/router.js";
import { mayCall, useMe } from "../base/session.js";

/** To the explanation of a past run's answer, or of a question. Nothing for a role that may not ask why. */
export function WhyLink({ runId, question }: { runId?: string; question?: string }): VNode | null {
  if (!mayCall(useMe(), "why")) return null;
  return (
    <a href={withQuery("/why", runId ? { run: runId } : { question })}>{t("Why this answer?", "为什么这样回答？")}</a>
  );
}
